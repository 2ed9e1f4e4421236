# Written by `make generate`.
name: genome
description: "Pack a reference genome once, for every stage that needs its sequence."
keywords: [methylation, methquant, genome]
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
    - genome:
        type: file
        description: "The reference that the reads were aligned to: FASTA (plain or gzipped) or 2bit."
output:
  output:
    - - meta: *meta
      - "${prefix}genome.parquet":
          type: file
          description: "The packed genome, as Parquet."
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
