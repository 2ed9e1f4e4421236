# Written by `make generate`.
name: qsea_normalize
description: "Join the libraries; find CpG density, library factors, background and QC status."
keywords: [methylation, methquant, qsea, normalize]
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
    - samples:
        type: file
        description: "A row per sample, with the columns sample_name and group; sex, if known, sets the copies of X and Y."
    - library:
        type: file
        description: "An enriched library from `qsea count`. Give [] for none."
    - input_library:
        type: file
        description: "An input library from `qsea count`, under the name of its sample. Give [] for none."
    - cnv:
        type: file
        description: "Calls to use as they are: chrom, start, end and a log2 ratio per sample, or a SEG file. 'none' takes every copy number as normal. Give [] for none."
    - genome:
        type: file
        description: "FASTA, 2bit, or the output of `methquant genome`. Give [] for none."
    - counts:
        type: file
        description: "In place of alignments: chrom, start, end, cpg_density and a column per sample, or a table from R qsea's makeTable. Give [] for none."
    - library_factors:
        type: file
        description: "Factors to use in place of the estimated ones: a table with the columns sample and library_factor. Give [] for none."
    - hyper_stable:
        type: file
        description: "BED file of regions that are methylated in every tissue. The fraction of them that each sample shows as methylated joins its QC. Give [] for none."
    - panel:
        type: file
        description: "Output of `qsea panel`. Each sample is then analysed alone against it, so that its results are the same in any batch. Give [] for none."
output:
  output:
    - - meta: *meta
      - "${prefix}counts.parquet":
          type: file
          description: "The study, for all later stages."
  cnv_output:
    - - meta: *meta
      - "cnv.tsv":
          type: file
          description: "The calls that --panel made. Ask for it with --cnv-output=cnv.tsv."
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
