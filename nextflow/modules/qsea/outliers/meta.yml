# Written by `make generate`.
name: qsea_outliers
description: "Find the regions in which each sample departs from a panel of normals."
keywords: [methylation, methquant, qsea, outliers]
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
    - methylation:
        type: file
        description: "Output of `qsea methylation`."
    - panel:
        type: file
        description: "Output of `qsea panel`."
output:
  output:
    - - meta: *meta
      - "${prefix}outliers":
          type: directory
          description: "Directory for a table per sample."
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
