# Written by `make generate`.
name: export
description: "Write results as a table, AnnData or browser tracks, for every window or for any regions."
keywords: [methylation, methquant, export]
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
    - result:
        type: file
        description: "A file that a stage wrote, such as counts, levels, tests or regions, in any order."
    - samples:
        type: file
        description: "Gives the samples their groups and covariates. By default, the groups of the results. Give [] for none."
    - regions:
        type: file
        description: "BED file or array manifest: one row of values for each of its regions or probes, in place of every window or site. Give [] for none."
    - genome:
        type: file
        description: "FASTA, 2bit or the output of `genome`, for the contig lengths in bigWig files. Without it, a contig ends at its last window. Give [] for none."
output:
  output:
    - - meta: *meta
      - "export.tsv":
          type: file
          description: "One file with all the values. Ask for it with --output=export.tsv."
  tracks:
    - - meta: *meta
      - "tracks":
          type: directory
          description: "Directory for one track per sample and value, named SAMPLE.VALUE.bw, and an IGV session. Ask for it with --tracks=tracks."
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
