# Written by `make generate`.
name: oxbs_conversion
description: "Measure conversion, over-conversion and oxidation in each library, from --controls."
keywords: [methylation, methquant, oxbs, conversion]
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
    - controls:
        type: file
        description: "BED file of control cytosines or spans, with C, 5mC or 5hmC in column 4; or a table of whole control contigs and their states. Give [] for none."
    - calls:
        type: file
        description: "A library from `oxbs import`."
output:
  output:
    - - meta: *meta
      - "${prefix}conversion.tsv":
          type: file
          description: "A row of rates for each library."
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
