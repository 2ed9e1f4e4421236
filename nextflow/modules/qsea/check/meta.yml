# Written by `make generate`.
name: qsea_check
description: "Check a sample sheet and the options of a run, without opening the files that they name."
keywords: [methylation, methquant, qsea, check]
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
    - samples:
        type: file
        description: "A row per sample, with the columns sample_name and group; sex, if known, sets the copies of X and Y."
    - reference_levels:
        type: file
        description: "Table of chrom, start, end and one or more columns of levels from 0 to 1, such as a public cohort's. Windows that are methylated throughout it calibrate the study. Give [] for none."
    - genes:
        type: file
        description: "Gene models as GTF, GFF3, BED6 or BED12, for the same genome build. Give [] for none."
    - expression:
        type: file
        description: "Table with a column of gene names or identifiers, and a column per sample, to correlate with the methylation of promoters. Needs --genes. Give [] for none."
    - panel:
        type: file
        description: "Output of `qsea panel`. Each sample is then analysed alone against it, so that its results are the same in any batch. Give [] for none."
    - reference_counts:
        type: file
        description: "The counts.parquet of samples in at least two groups, such as tumours and normals. Gives each sample's fraction of each group. Give [] for none."
    - atlas:
        type: file
        description: "Table of chrom, start, end and a column of beta values per cell type. Gives each sample's fraction of each cell type. Give [] for none."
    - model:
        type: file
        description: "The model.parquet of `qsea train`. Gives each sample's class probabilities. Give [] for none."
output:
  output:
    - - meta: *meta
      - "${prefix}samples.json":
          type: file
          description: "The samples and their files, as JSON."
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
