name: fastp
description: Trim adapters, filter reads, and move inline UMIs to the read names.
keywords: [fastq, alignment, fastp]
tools:
  - fastp:
      description: FASTQ preprocessor
      licence: [MIT]
input:
  - - meta: &meta
        type: map
        description: "Names the task, as in [id: 'T1']."
    - arguments:
        type: list
        description: Command-line arguments, such as --umi.
    - reads:
        type: file
        description: One FASTQ file, or read 1 and read 2.
output:
  reads:
    - - meta: *meta
      - "trimmed_?.fastq.gz":
          type: file
          description: The trimmed reads.
  json:
    - - meta: *meta
      - "${prefix}.fastp.json":
          type: file
          description: The report, for MultiQC.
  messages:
    - - meta: *meta
      - "fastp.log":
          type: file
          description: The messages of the tools.
  checksums:
    - - meta: *meta
      - "checksums.sha256":
          type: file
          description: The SHA-256 of the FASTQ files.
  versions:
    - versions.yml:
        type: file
        description: The version of the tool.
