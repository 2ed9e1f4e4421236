# Written by `make generate`.
name: oxbs_check
description: "Check a sample sheet and the options of a run, without opening the files that they name."
keywords: [methylation, methquant, oxbs, check]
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
        description: "A row per sample, with the columns sample_name, group, bs and oxbs; then, if you have them, tab and any covariates. Give [] for none."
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
