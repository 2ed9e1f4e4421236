# Written by `make generate`.
name: qsea_predict
description: "Give each sample's class probabilities from a trained classifier. For research use only."
keywords: [methylation, methquant, qsea, predict]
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
    - model:
        type: file
        description: "The model.parquet of `qsea train`."
    - fragment_features:
        type: file
        description: "Output of `qsea fragments`, as further features. Give it to both train and predict. Give [] for none."
output:
  output:
    - - meta: *meta
      - "${prefix}predictions.tsv":
          type: file
          description: "A probability per sample and class."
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
