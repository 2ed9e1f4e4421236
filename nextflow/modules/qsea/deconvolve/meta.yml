# Written by `make generate`.
name: qsea_deconvolve
description: "Estimate tumour or cell-type fractions, with 95% intervals and detection limits."
keywords: [methylation, methquant, qsea, deconvolve]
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
    - counts:
        type: file
        description: "Output of `qsea normalize`."
    - reference_counts:
        type: file
        description: "The counts.parquet of samples in at least two groups, such as tumours and normals. Gives each sample's fraction of each group. Give [] for none."
    - atlas:
        type: file
        description: "Table of chrom, start, end and a column of beta values per cell type. Gives each sample's fraction of each cell type. Give [] for none."
    - profiles:
        type: file
        description: "Output of `qsea calibrate`. Only --atlas needs it. Give [] for none."
output:
  output:
    - - meta: *meta
      - "${prefix}fractions.tsv":
          type: file
          description: "A fraction per sample and component."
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
