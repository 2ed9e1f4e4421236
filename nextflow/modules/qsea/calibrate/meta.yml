# Written by `make generate`.
name: qsea_calibrate
description: "Fit each sample's enrichment profile: the reads that full methylation yields, by CpG density."
keywords: [methylation, methquant, qsea, calibrate]
tools:
  - methquant:
      description: Absolute DNA methylation levels from MeDIP-seq and oxidative bisulfite data
      licence: [MIT]
input:
  - - meta: &meta
        type: map
        description: "Names the task, as in [id: 'T1']."
    - arguments:
        type: list
        description: Command-line arguments, each as --option=value.
    - reference_levels:
        type: file
        description: "Table of chrom, start, end and one or more columns of levels from 0 to 1, such as a public cohort's. Windows that are methylated throughout it calibrate the study. Give [] for none."
    - counts:
        type: file
        description: "Output of `qsea normalize`."
    - bisulfite:
        type: file
        description: "Output of `oxbs import` for a sample of the study, under the same sample name. Give [] for none."
output:
  output:
    - - meta: *meta
      - "${prefix}profiles.parquet":
          type: file
          description: "The fitted profiles."
  libraries:
    - - meta: *meta
      - "libraries.tsv":
          type: file
          description: "Size, background, curve and QC of each sample. Ask for it with --libraries=libraries.tsv."
  messages:
    - - meta: *meta
      - methquant.log:
          type: file
          description: The command's messages and warnings.
  checksums:
    - - meta: *meta
      - checksums.sha256:
          type: file
          description: The SHA-256 of the inputs and outputs, in the format of sha256sum.
  versions:
    - versions.yml:
        type: file
        description: The version of methquant.
