name: samtools_markdup
description: Merge a library's lanes and mark duplicates.
keywords: [fastq, alignment, samtools_markdup]
tools:
  - samtools:
      description: Tools for SAM, BAM and CRAM files
      licence: [MIT]
input:
  - - meta: &meta
        type: map
        description: "Names the task, as in [id: 'T1']."
    - hasUmis:
        type: boolean
        description: Whether the read names end in a UMI.
    - lanes:
        type: file
        description: The BAM files of BWA_MEM.
output:
  bam:
    - - meta: *meta
      - "${prefix}.bam":
          type: file
          description: The alignments.
  bai:
    - - meta: *meta
      - "${prefix}.bam.bai":
          type: file
          description: Their index, unless a contig is too long for it.
  metrics:
    - - meta: *meta
      - "${prefix}.markdup.txt":
          type: file
          description: The duplicate counts.
  stats:
    - - meta: *meta
      - "${prefix}.stats":
          type: file
          description: The output of samtools stats, for MultiQC.
  messages:
    - - meta: *meta
      - "samtools.log":
          type: file
          description: The messages of the tools.
  checksums:
    - - meta: *meta
      - "checksums.sha256":
          type: file
          description: The SHA-256 of the BAM file and its index.
  versions:
    - versions.yml:
        type: file
        description: The version of the tool.
