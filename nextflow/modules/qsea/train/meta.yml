# Written by `make generate`.
name: qsea_train
description: "Train a classifier of samples, and measure it by nested cross-validation."
keywords: [methylation, methquant, qsea, train]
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
        description: "Output of `qsea normalize`, or a table of chrom, start, end and a column per sample."
    - samples:
        type: file
        description: "A row per training sample, with the columns sample_name and group. Other columns are checked for confounding with the classes."
    - fragment_features:
        type: file
        description: "Output of `qsea fragments`, as further features. Give it to both train and predict. Give [] for none."
output:
  outdir:
    - - meta: *meta
      - "${prefix}classifier":
          type: directory
          description: "Directory for the model and its validation."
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
