# Written by `make generate`.
name: analysis
description: "Detect from a sample sheet's columns whether it is for qsea or for oxbs."
keywords: [methylation, methquant, analysis]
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
output:
  output:
    - - meta: *meta
      - "${prefix}analysis.txt":
          type: file
          description: "The word qsea or oxbs."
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
