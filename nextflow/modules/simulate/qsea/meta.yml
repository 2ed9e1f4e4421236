# Written by `make generate`.
name: simulate_qsea
description: "Simulate a tumour-normal MeDIP-seq study, fragment by fragment."
keywords: [methylation, methquant, simulate, qsea]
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
    - methylome:
        type: file
        description: "Table of chrom, start, end and a level from 0 to 1 for each CpG. It gives the CpG positions and the normal levels, which are otherwise drawn at random. Give [] for none."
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
