name: bwa_host_filter
description: Remove the read pairs that align to the host of a xenograft.
keywords: [fastq, alignment, bwa_host_filter]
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
  reads:
    - - meta: *meta
      - "graft_?.fastq.gz":
          type: file
          description: The other reads.
  counts:
    - - meta: *meta
      - "${prefix}.host_mqc.tsv":
          type: file
          description: The numbers kept and removed, for MultiQC.
  messages:
    - - meta: *meta
      - "bwa.log":
          type: file
          description: The messages of the tools.
  versions:
    - versions.yml:
        type: file
        description: The version of the tool.
