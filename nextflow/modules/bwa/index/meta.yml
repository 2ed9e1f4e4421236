name: bwa_index
description: Index a genome for bwa mem.
keywords: [fastq, alignment, bwa_index]
tools:
  - bwa:
      description: Burrows-Wheeler aligner
      licence: [GPL-3.0-or-later]
input:
  - - meta: &meta
        type: map
        description: "Names the task, as in [id: 'T1']."
    - fasta:
        type: file
        description: The genome, plain or gzipped.
output:
  index:
    - - meta: *meta
      - "index":
          type: directory
          description: The index.
  messages:
    - - meta: *meta
      - "bwa.log":
          type: file
          description: The messages of the tools.
  checksums:
    - - meta: *meta
      - "checksums.sha256":
          type: file
          description: The SHA-256 of the genome and its index.
  versions:
    - versions.yml:
        type: file
        description: The version of the tool.
