# Written by `make generate`.
name: qsea_count
description: "Count one library's fragments in windows, and measure its quality in the same pass."
keywords: [methylation, methquant, qsea, count]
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
    - regions:
        type: file
        description: "BED file. Windows tile these regions, once merged, in place of whole contigs. Give [] for none."
    - blacklist:
        type: file
        description: "BED file. Windows that overlap these regions are excluded, as are fragments in them. Give [] for none."
    - alignments:
        type: file
        description: "BAM, CRAM or SAM; fragments as BED or BEDPE; coverage as bigWig, wig or bedGraph; or the library's counts from an earlier run."
    - genome:
        type: file
        description: "The reference that the reads were aligned to: genome.parquet, FASTA or 2bit."
output:
  output:
    - - meta: *meta
      - "${prefix}library.parquet":
          type: file
          description: "Counts and QC, as Parquet."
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
