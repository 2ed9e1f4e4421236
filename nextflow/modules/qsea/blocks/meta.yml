# Written by `make generate`.
name: qsea_blocks
description: "Find large hypomethylated blocks, as tumours have them."
keywords: [methylation, methquant, qsea, blocks]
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
    - profiles:
        type: file
        description: "Output of `qsea calibrate`. Only --chip needs none. Give [] for none."
    - samples:
        type: file
        description: "The samples to compare, which may be a subset, with the columns of the design."
output:
  output:
    - - meta: *meta
      - "${prefix}blocks":
          type: directory
          description: "Directory for the tables of blocks."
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
