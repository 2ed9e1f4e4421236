- doc: Two tumours with their normal tissues. The values are the simulator's truth.
  job:
    Enriched libraries:
      class: Collection
      collection_type: list
      elements:
        - {class: File, identifier: P1N, path: ../../test-data/P1N.bam}
        - {class: File, identifier: P1T, path: ../../test-data/P1T.bam}
        - {class: File, identifier: P2N, path: ../../test-data/P2N.bam}
        - {class: File, identifier: P2T, path: ../../test-data/P2T.bam}
    Input libraries:
      class: Collection
      collection_type: list
      elements:
        - {class: File, identifier: P1N, path: ../../test-data/P1N.input.bam}
        - {class: File, identifier: P1T, path: ../../test-data/P1T.input.bam}
    Sample table: {class: File, path: ../../test-data/samples.csv}
    Reference genome: {class: File, path: ../../test-data/genome.fa}
    Genes: {class: File, path: ../../test-data/genes.gtf}
    Design formula: ~ patient + group
    Window size: 250
    Bin size for copy number: 50000
    Use the published QSEA statistics: false
  outputs:
    Library table:
      asserts:
        - {that: has_n_lines, n: 5}
        - {that: has_text, text: "\nP1N\t6929\t"}
        - {that: has_text, text: "\nP2T\t7788\t"}
    Copy number:
      asserts:
        # P1T has twice the copies of chr1:29821-93596.
        - {that: has_text_matching, expression: '\nchr1\t50000\t100000\t0\t(0\.[5-9]|1\.[01])'}
        - {that: has_line, line: "chr2\t0\t50000\t0\t0\t0\t0"}
    Table of methylation levels:
      asserts:
        - {that: has_n_lines, n: 1201}
        # 0.61 and 0.68 in the normal tissues, and 0.10 and 0.13 in the tumours.
        - {that: has_text_matching, expression: '\nchr1\t185500\t185750(\t0\.[5-7]\d*\t0\.[01]\d*){2}\n'}
    Differential regions:
      element_tests:
        Tumor_vs_Normal:
          asserts:
            # chr1:185001-188629 is hypomethylated by 0.46.
            - that: has_text_matching
              expression: '\nchr1\t18[45]\d{3}\t18[89]\d{3}\t\d+\t-[\d.]+\t-0\.[345]'
            # chr1:110890-113166, at the promoter of GENE4, is hypermethylated.
            - that: has_text_matching
              expression: '\nchr1\t11[01]\d{3}\t11[23]\d{3}\t\d+\t[\d.]+\t0\.\d.*\tpromoter\tGENE4\t'
    Feature enrichment:
      element_tests:
        Tumor_vs_Normal:
          asserts: [{that: has_text, text: "\tCpG island\tgained\t"}]
    Browser tracks:
      element_tests:
        P1T.beta:
          ftype: bigwig
          asserts: [{that: has_size, min: 1000}]
    Report:
      ftype: pdf
      asserts: [{that: has_size, min: 10000}]
    Report to download (HTML):
      asserts: [{that: has_text, text: GENE4}]
