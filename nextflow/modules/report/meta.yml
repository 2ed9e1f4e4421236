# Written by `make generate`.
name: report
description: "Write one self-contained report of a study: QC, findings, figures and methods."
keywords: [methylation, methquant, report]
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
output:
  output:
    - - meta: *meta
      - "${prefix}report.html":
          type: file
          description: "The report as HTML."
  pdf:
    - - meta: *meta
      - "report.pdf":
          type: file
          description: "The same report as PDF. Ask for it with --pdf=report.pdf."
  figures:
    - - meta: *meta
      - "figures":
          type: directory
          description: "Directory for each figure as a file. Ask for it with --figures=figures."
  multiqc:
    - - meta: *meta
      - "multiqc":
          type: directory
          description: "Directory for MultiQC custom content. Ask for it with --multiqc=multiqc."
  workbook:
    - - meta: *meta
      - "results.xlsx":
          type: file
          description: "QC, regions, genes, enrichment and PCA as an Excel workbook. Ask for it with --workbook=results.xlsx."
  pca:
    - - meta: *meta
      - "pca.tsv":
          type: file
          description: "Each sample's principal components. Ask for it with --pca=pca.tsv."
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
