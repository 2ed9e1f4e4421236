# Written by `make generate`.
name: qsea_fragments
description: "Tabulate the short-fragment fraction in large bins, as features for `qsea train`."
keywords: [methylation, methquant, qsea, fragments]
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
    - library:
        type: file
        description: "An enriched library from `qsea count`."
output:
  output:
    - - meta: *meta
      - "${prefix}fragment_features.tsv":
          type: file
          description: "A fraction per bin and sample."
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
