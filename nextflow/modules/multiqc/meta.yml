name: multiqc
description: Gather the custom content of `methquant report` and the read tools' QC into a MultiQC report.
keywords: [quality control, report, multiqc]
tools:
  - multiqc:
      description: Aggregate bioinformatics results across many samples into one report
      licence: [GPL-3.0-or-later]
input:
  - - meta: &meta
        type: map
        description: "Names the task and lists the software, as in [id: 'study', versions: [bwa: '0.7.17']]."
    - content:
        type: file
        description: Custom content, named *_mqc.json or *_mqc.tsv; reports of fastp and samtools stats.
output:
  report:
    - - meta: *meta
      - multiqc_report.html:
          type: file
          description: The report.
  data:
    - - meta: *meta
      - multiqc_data:
          type: directory
          description: The values behind the report.
  versions:
    - versions.yml:
        type: file
        description: The version of MultiQC.
