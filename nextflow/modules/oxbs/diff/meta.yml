# Written by `make generate`.
name: oxbs_diff
description: "Find the sites and regions where 5mC or 5hmC differs between samples."
keywords: [methylation, methquant, oxbs, diff]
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
    - levels:
        type: file
        description: "The output of `oxbs estimate`."
    - samples:
        type: file
        description: "A row per sample, with the columns sample_name, group and any covariates."
output:
  output:
    - - meta: *meta
      - "${prefix}diff":
          type: directory
          description: "Directory for the tests and regions."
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
