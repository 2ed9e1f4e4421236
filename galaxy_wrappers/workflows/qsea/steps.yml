label: methquant QSEA
doc: >-
  From aligned MeDIP-seq, MBD-seq or cfMeDIP-seq reads to methylation levels, differentially
  methylated regions, browser tracks and a report.

# Every data input is optional, so that the form preselects nothing; the first step checks them.
# `$step` delays a step until another has succeeded. A failed job leaves empty collections, from
# which later steps would otherwise write a report.
inputs:
  Enriched libraries:
    type: collection
    collection_type: list
    optional: true
    doc: Required. A flat list of BAM files, each named after its sample.
  Sample table:
    type: data
    format: [tabular, csv, tsv, txt, xlsx]
    optional: true
    doc: Required. A row per sample, with the columns sample_name and group.
  Reference genome:
    type: data
    format: [fasta, fasta.gz, twobit, parquet]
    optional: true
    doc: Required. FASTA or 2bit. For one of this server's genomes, run the tool methquant genome first.
  Input libraries:
    type: collection
    collection_type: list
    optional: true
    doc: A second flat list, of unenriched libraries named as in liver or liver.input. They improve the copy numbers.
  Genes:
    type: data
    format: [gtf, gtf.gz, gff3, gff3.gz, bed]
    optional: true
    doc: Gene models of the same genome build, to annotate the regions.
  Gene sets:
    type: data
    format: [tabular, txt]
    optional: true
    doc: A GMT file, such as pathways. It needs the genes. The report shows the enriched sets.
  Design formula:
    type: text
    doc: Columns of the table that explain methylation. For paired samples, ~ patient + group.
  Comparison:
    type: text
    optional: true
    doc: Such as group:Tumor:Normal (column, tested, reference). Two groups need none.
  Window size:
    type: int
    doc: Width of the windows, in bases.
  Bin size for copy number:
    type: int
    doc: Width of the bins in which copy number is estimated, in bases.
  Use the published QSEA statistics:
    type: boolean
    doc: Give the numbers of the QSEA paper, in place of the default models.
  Analyse a subset of the samples:
    type: boolean
    doc: Leave out the data sets that have no row in the table. The report lists them.

outputs:
  Report: {outputSource: Write the report/report_pdf}
  Report to download (HTML): {outputSource: Write the report/report_html}
  Workbook (Excel): {outputSource: Write the report/workbook}
  Library table: {outputSource: Calibrate/libraries}
  Copy number: {outputSource: Estimate copy number/output}
  Table of methylation levels: {outputSource: Write the table/output}
  Summary of the comparison: {outputSource: Compare the groups/messages}
  Differential regions: {outputSource: Annotate/output}
  Feature enrichment: {outputSource: Annotate/enrichment}
  Hypomethylated blocks: {outputSource: Find blocks/blocks}
  Browser tracks: {outputSource: Write the tracks/tracks}

steps:
  Check the samples:
    tool_id: methquant_qsea_check
    doc: Stop if the table, the lists and the comparison do not agree.
    in:
      alignments: Enriched libraries
      input_alignments: Input libraries
      samples: Sample table
      reference|genome: Reference genome
      design: Design formula
      contrast_list_0|contrast: Comparison
      allow_subset: Analyse a subset of the samples
    out: {messages: {rename: Check of the samples}}

  Pack the genome:
    tool_id: methquant_genome
    doc: Read the genome once for all samples.
    in: {$step: Check the samples, reference|genome: Reference genome}
    out: {output: {rename: Packed genome, hide: true}}

  Count the libraries:
    tool_id: methquant_qsea_count
    doc: One job per sample.
    in:
      <<: &counting
        reference|genome: Pack the genome/output
        sample_table: Sample table
        window: Window size
        copy_number_options|cnv_window: Bin size for copy number
        published: Use the published QSEA statistics
      library|alignments: Enriched libraries
    out: {output: {rename: Counted libraries}}

  Count the input libraries:
    tool_id: methquant_qsea_count
    doc: Skipped if there are none.
    when: $(!!inputs.library.alignments)
    in:
      <<: *counting
      library|alignments: Input libraries
    out: {output: {rename: Counted input libraries}}

  Estimate copy number:
    tool_id: methquant_qsea_cnv
    doc: From the input libraries, or else from fragments without CpGs.
    in:
      groups|samples: Sample table
      library: Count the libraries/output
      input_library: Count the input libraries/output
      published: Use the published QSEA statistics
      allow_subset: Analyse a subset of the samples
    out: {output: {rename: Copy number}}

  Normalise:
    tool_id: methquant_qsea_normalize
    doc: Join the libraries and check their quality.
    in:
      data|library: Count the libraries/output
      reference|genome: Pack the genome/output
      groups|samples: Sample table
      cnv: Estimate copy number/output
      published: Use the published QSEA statistics
      allow_subset: Analyse a subset of the samples
    out: {output: {rename: Normalised counts}}

  Calibrate:
    tool_id: methquant_qsea_calibrate
    doc: Fit each sample's enrichment profile.
    in:
      counts: Normalise/output
      published: Use the published QSEA statistics
    out:
      output: {rename: Enrichment profiles}
      libraries: {rename: Library table}

  Estimate methylation:
    tool_id: methquant_qsea_methylation
    doc: A level and an interval for each window and sample.
    in:
      <<: &study
        counts: Normalise/output
        profiles: Calibrate/output
      published: Use the published QSEA statistics
    out: {output: {rename: Methylation levels}}

  Compare the groups:
    tool_id: methquant_qsea_dmr
    doc: Find differentially methylated regions.
    in:
      <<: &comparing
        <<: *study
        groups|samples: Sample table
        design: Design formula
        contrast_list_0|contrast: Comparison
      published: Use the published QSEA statistics
    out:
      regions: {rename: Regions, hide: true}
      messages: {rename: Summary of the comparison}
      tests: {rename: Tested windows}
      global_tests: {rename: Global differences}

  Find blocks:
    tool_id: methquant_qsea_blocks
    doc: Find large hypomethylated blocks.
    in: *comparing
    out:
      blocks: {rename: Hypomethylated blocks}
      messages: {rename: Summary of the blocks, hide: true}

  Annotate:
    tool_id: methquant_annotate
    doc: One job per comparison.
    set: {keep_empty_outputs: "true"}
    in:
      $step: Compare the groups
      regions: Compare the groups/regions
      tests: Compare the groups/tests
      reference|genome: Pack the genome/output
      annotation_options|genes: Genes
      annotation_options|gene_sets: Gene sets
    out:
      output: {rename: Differential regions}
      enrichment: {rename: Feature enrichment}
      # The report and the workbook show these two.
      gene_summary: {rename: Gene summary, hide: true}
      gene_set_enrichment: {rename: Gene set enrichment, hide: true}

  Write the table:
    tool_id: methquant_export
    doc: The levels of all windows, as text.
    in: {result: Estimate methylation/output}
    out: {output: {rename: Table of methylation levels}}

  Write the tracks:
    tool_id: methquant_export
    doc: bigWig files for genome browsers.
    set: {product|what: tracks}
    in:
      result: [Normalise/output, Estimate methylation/output]
      result_collections_0|collection: Compare the groups/tests
      result_collections_1|collection: Annotate/output
      reference|genome: Pack the genome/output
    out:
      tracks: {rename: Browser tracks}
      messages: {rename: Summary of the tracks, hide: true}

  Write the report:
    tool_id: methquant_report
    doc: QC status, findings, figures and methods.
    in:
      $step: Find blocks
      result:
        - Normalise/output
        - Calibrate/output
        - Estimate copy number/output
        - Estimate methylation/output
      result_collections_0|collection: Count the libraries/output
      result_collections_1|collection: Compare the groups/tests
      result_collections_2|collection: Annotate/output
      result_collections_3|collection: Annotate/enrichment
      result_collections_4|collection: Find blocks/blocks
      result_collections_5|collection: Annotate/gene_summary
      result_collections_6|collection: Annotate/gene_set_enrichment
      result_collections_7|collection: Compare the groups/global_tests
      samples: Sample table
    out:
      pca: {rename: Principal components}
      workbook: {rename: Workbook (Excel)}
      report_pdf: {rename: Report}
      report_html: {rename: Report to download (HTML)}
