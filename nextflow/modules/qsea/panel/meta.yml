# Written by `make generate`.
name: qsea_panel
description: "Freeze normal samples as a panel, against which `qsea run --panel` treats each sample alone."
keywords: [methylation, methquant, qsea, panel]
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
output:
  output:
    - - meta: *meta
      - "${prefix}panel.parquet":
          type: file
          description: "The frozen panel."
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
