label: methquant oxBS-MLE
doc: >-
  From paired bisulfite and oxidative bisulfite calls to levels of 5mC and 5hmC, their differences
  between groups, browser tracks and a report.

# Every data input is optional, so that the form preselects nothing; the first step checks them.
# `$step` delays a step until another has succeeded. A failed job leaves empty collections, from
# which later steps would otherwise write a report.
inputs:
  BS libraries:
    type: collection
    collection_type: list
    optional: true
    doc: Required. A flat list of coverage files or alignments, each named after its sample, as in liver or liver.bs.cov.
  oxBS libraries:
    type: collection
    collection_type: list
    optional: true
    doc: Required. A second flat list, named as in liver or liver.oxbs.cov.
  Sample table:
    type: data
    format: [tabular, csv, tsv, txt, xlsx]
    optional: true
    doc: Required. A row per sample, with the columns sample_name and group.
  Spike-in controls:
    type: data
    format: [bed, interval, tabular, csv, tsv, txt, xlsx]
    optional: true
    doc: BED file with C, 5mC or 5hmC in column 4. With it, levels are corrected for the chemistry.
  Reference genome:
    type: data
    format: [fasta, fasta.gz, twobit, parquet]
    optional: true
    doc: It checks the positions and lets the strands of a CpG be added up.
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
    doc: Such as group:treated:control (column, tested, reference). Two groups need none.
  Window size:
    type: int
    optional: true
    doc: Pool the sites in windows of this many bases. Leave it empty for a result at each site.
  Trust the BS and oxBS labels:
    type: boolean
    doc: Continue even if a sample's BS and oxBS data look swapped.
  Analyse a subset of the samples:
    type: boolean
    doc: Leave out the data sets that have no row in the table. The report lists them.

outputs:
  Report: {outputSource: Write the report/report_pdf}
  Report to download (HTML): {outputSource: Write the report/report_html}
  Workbook (Excel): {outputSource: Write the report/workbook}
  Sample summary: {outputSource: Estimate 5mC and 5hmC/summary}
  Table of 5mC and 5hmC levels: {outputSource: Estimate 5mC and 5hmC/table}
  Conversion rates: {outputSource: Measure the chemistry/output}
  Summary of the comparison: {outputSource: Compare the groups/messages}
  Differential regions: {outputSource: Annotate/output}
  Feature enrichment: {outputSource: Annotate/enrichment}
  Browser tracks: {outputSource: Write the tracks/tracks}

steps:
  Check the samples:
    tool_id: methquant_oxbs_check
    doc: Stop if the table, the lists and the comparison do not agree.
    in:
      bs: BS libraries
      oxbs: oxBS libraries
      samples: Sample table
      design: Design formula
      contrast_list_0|contrast: Comparison
      allow_subset: Analyse a subset of the samples
    out: {messages: {rename: Check of the samples}}

  Import BS:
    tool_id: methquant_oxbs_import
    doc: One job per sample.
    set: {library|assay: bs}
    in:
      <<: &importing
        $step: Check the samples
        controls: Spike-in controls
        reference|genome: Reference genome
        sample_table: Sample table
      library|calls: BS libraries
    out: {output: {rename: Imported BS calls}}

  Import oxBS:
    tool_id: methquant_oxbs_import
    doc: One job per sample.
    set: {library|assay: oxbs}
    in:
      <<: *importing
      library|calls: oxBS libraries
    out: {output: {rename: Imported oxBS calls}}

  Estimate 5mC and 5hmC:
    tool_id: methquant_oxbs_estimate
    doc: oxBS-MLE, corrected by the controls if there are any.
    in:
      <<: &calls
        calls: Import BS/output
        oxbs_calls: Import oxBS/output
        controls: Spike-in controls
      samples: Sample table
      regions_options|window: Window size
      chemistry_options|allow_swapped: Trust the BS and oxBS labels
      allow_subset: Analyse a subset of the samples
    out:
      output: {rename: 5mC and 5hmC levels}
      table: {rename: Table of 5mC and 5hmC levels}
      summary: {rename: Sample summary}

  Measure the chemistry:
    tool_id: methquant_oxbs_conversion
    doc: Skipped if there are no controls.
    when: $(!!inputs.controls)
    in:
      <<: *calls
      chemistry_options|allow_swapped: Trust the BS and oxBS labels
    out: {output: {rename: Conversion rates}}

  Compare the groups:
    tool_id: methquant_oxbs_diff
    doc: Find differences in 5mC and in 5hmC.
    in:
      levels: Estimate 5mC and 5hmC/output
      groups|samples: Sample table
      design: Design formula
      contrast_list_0|contrast: Comparison
    out:
      regions: {rename: Regions, hide: true}
      messages: {rename: Summary of the comparison}
      tests: {rename: Tested sites}
      significant: {rename: Significant sites}
      global_tests: {rename: Global differences}

  Annotate:
    tool_id: methquant_annotate
    doc: One job per comparison and mark.
    set: {keep_empty_outputs: "true"}
    in:
      $step: Compare the groups
      regions: Compare the groups/regions
      tests: Compare the groups/tests
      reference|genome: Reference genome
      annotation_options|genes: Genes
      annotation_options|gene_sets: Gene sets
    out:
      output: {rename: Differential regions}
      enrichment: {rename: Feature enrichment}
      # The report and the workbook show these two.
      gene_summary: {rename: Gene summary, hide: true}
      gene_set_enrichment: {rename: Gene set enrichment, hide: true}

  Write the tracks:
    tool_id: methquant_export
    doc: bigWig files for genome browsers.
    set: {product|what: tracks}
    in:
      result: Estimate 5mC and 5hmC/output
      result_collections_0|collection: Compare the groups/tests
      result_collections_1|collection: Annotate/output
      reference|genome: Reference genome
    out:
      tracks: {rename: Browser tracks}
      messages: {rename: Summary of the tracks, hide: true}

  Write the report:
    tool_id: methquant_report
    doc: QC status, findings, figures and methods.
    in:
      result: [Estimate 5mC and 5hmC/output, Measure the chemistry/output]
      result_collections_0|collection: Compare the groups/tests
      result_collections_1|collection: Annotate/output
      result_collections_2|collection: Annotate/enrichment
      result_collections_3|collection: Annotate/gene_summary
      result_collections_4|collection: Annotate/gene_set_enrichment
      result_collections_5|collection: Compare the groups/global_tests
      samples: Sample table
    out:
      pca: {rename: Principal components}
      workbook: {rename: Workbook (Excel)}
      report_pdf: {rename: Report}
      report_html: {rename: Report to download (HTML)}
