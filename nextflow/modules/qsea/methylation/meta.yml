# Written by `make generate`.
name: qsea_methylation
description: "Estimate the methylation level of each window in each sample, with a 95% interval."
keywords: [methylation, methquant, qsea, methylation]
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
        description: "Output of `qsea calibrate`."
    - genome:
        type: file
        description: "FASTA, 2bit or the output of `genome`. Only --per-cpg needs it. Give [] for none."
    - panel:
        type: file
        description: "Output of `qsea panel`. Each sample is then analysed alone against it, so that its results are the same in any batch. Give [] for none."
output:
  output:
    - - meta: *meta
      - "${prefix}methylation.parquet":
          type: file
          description: "Levels of the windows."
  cpg_output:
    - - meta: *meta
      - "cpg_methylation.parquet":
          type: file
          description: "Where --per-cpg writes its levels. Ask for it with --cpg-output=cpg_methylation.parquet."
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
