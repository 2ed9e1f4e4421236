name: bwa_mem
description: Align one lane, add the mate tags that samtools markdup needs, and sort.
keywords: [fastq, alignment, bwa_mem]
tools:
  - bwa:
      description: Burrows-Wheeler aligner
      licence: [GPL-3.0-or-later]
  - samtools:
      description: Tools for SAM, BAM and CRAM files
      licence: [MIT]
input:
  - - meta: &meta
        type: map
        description: "Names the task, as in [id: 'T1']."
    - reads:
        type: file
        description: One FASTQ file, or read 1 and read 2.
    - index:
        type: file
        description: The files of a bwa index.
output:
  bam:
    - - meta: *meta
      - "${prefix}.bam":
          type: file
          description: The alignments, sorted by coordinate.
  messages:
    - - meta: *meta
      - "bwa.log":
          type: file
          description: The messages of the tools.
  versions:
    - versions.yml:
        type: file
        description: The version of the tool.
