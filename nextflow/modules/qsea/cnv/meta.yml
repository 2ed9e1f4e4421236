# Written by `make generate`.
name: qsea_cnv
description: "Call copy number from input libraries or CpG-free fragments."
keywords: [methylation, methquant, qsea, cnv]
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
    - library:
        type: file
        description: "An enriched library from `qsea count`. Give [] for none."
    - input_library:
        type: file
        description: "An input library from `qsea count`, under the name of its sample. Give [] for none."
    - cnv:
        type: file
        description: "Calls to use as they are: chrom, start, end and a log2 ratio per sample, or a SEG file. 'none' takes every copy number as normal. Give [] for none."
output:
  output:
    - - meta: *meta
      - "${prefix}cnv.tsv":
          type: file
          description: "A log2 ratio per bin and sample."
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
