# Written by `make generate`.
name: compare
description: "Compare methylation levels with bisulfite data, or with the expression of genes."
keywords: [methylation, methquant, compare]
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
    - genes:
        type: file
        description: "Gene models as GTF, GFF3, BED6 or BED12, for the same genome build. Give [] for none."
    - expression:
        type: file
        description: "Table with a column of gene names or identifiers, and a column per sample, to correlate with the methylation of promoters. Needs --genes. Give [] for none."
    - methylation:
        type: file
        description: "Output of `qsea methylation`."
    - bisulfite:
        type: file
        description: "Output of `oxbs import` for a sample of the study, under the same sample name. Give [] for none."
    - samples:
        type: file
        description: "Needed only to find the pairs of --pair-by. Give [] for none."
output:
  output:
    - - meta: *meta
      - "${prefix}comparison":
          type: directory
          description: "Gets agreement.tsv for --bisulfite, and expression.tsv for --expression."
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
