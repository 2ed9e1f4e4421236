# Written by `make generate`.
name: plot
description: "Draw the levels, coverage, called regions and genes in one region of the genome."
keywords: [methylation, methquant, plot]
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
    - genes:
        type: file
        description: "Gene models as GTF, GFF3, BED6 or BED12, for the same genome build. Give [] for none."
    - result:
        type: file
        description: "A file that a stage wrote, such as counts, levels, tests or regions, in any order."
    - samples:
        type: file
        description: "Gives the samples their groups and covariates. By default, the groups of the results. Give [] for none."
output:
  output:
    - - meta: *meta
      - "${prefix}region.png":
          type: file
          description: "The figure."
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
