# Written by `make generate`.
name: simulate_oxbs
description: "Simulate paired BS and oxBS sequencing of control and treated samples."
keywords: [methylation, methquant, simulate, oxbs]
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
output:
  outdir:
    - - meta: *meta
      - "${prefix}study":
          type: directory
          description: "Directory for the study."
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
