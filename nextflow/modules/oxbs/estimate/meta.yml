# Written by `make generate`.
name: oxbs_estimate
description: "Estimate 5mC and 5hmC at each site or region, corrected for any known chemistry."
keywords: [methylation, methquant, oxbs, estimate]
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
    - bs_beta:
        type: file
        description: "Probes \u00d7 samples: BS betas from 0 to 1. Give [] for none."
    - oxbs_beta:
        type: file
        description: "Probes \u00d7 samples: oxBS betas. Give [] for none."
    - bs_total:
        type: file
        description: "Probes \u00d7 samples: M + U + 100 of the BS arrays. Give [] for none."
    - oxbs_total:
        type: file
        description: "Probes \u00d7 samples: M + U + 100 of the oxBS arrays. Give [] for none."
    - bs_methylated:
        type: file
        description: "Probes \u00d7 samples: M of the BS arrays, in place of betas. Give [] for none."
    - bs_unmethylated:
        type: file
        description: "Probes \u00d7 samples: U of the BS arrays. Give [] for none."
    - oxbs_methylated:
        type: file
        description: "Probes \u00d7 samples: M of the oxBS arrays. Give [] for none."
    - oxbs_unmethylated:
        type: file
        description: "Probes \u00d7 samples: U of the oxBS arrays. Give [] for none."
    - array_table:
        type: file
        description: "A GEO or GenomeStudio signal table, or a matrix of betas, with arrays of either treatment. Give [] for none."
    - idat:
        type: file
        description: "A red or green IDAT file; needs --manifest. With none, those in the directory of --idat-sheet are read. Give [] for none."
    - idat_sheet:
        type: file
        description: "Names the IDAT pairs by their Sentrix ID and position. Give [] for none."
    - manifest:
        type: file
        description: "Illumina's CSV manifest or a table like it: gives probes their coordinates, and IDAT addresses their probes. Give [] for none."
    - probe_mask:
        type: file
        description: "Probes to leave out: a list of IDs, or a table with a column such as MASK_general. Give [] for none."
    - samples:
        type: file
        description: "A row per sample, with the columns sample_name, group, bs and oxbs; then, if you have them, tab and any covariates. Give [] for none."
    - controls:
        type: file
        description: "BED file of control cytosines or spans, with C, 5mC or 5hmC in column 4; or a table of whole control contigs and their states. Give [] for none."
    - regions:
        type: file
        description: "BED file: pool the sites in each of its regions, in place of a result for each site. Give [] for none."
    - rates:
        type: file
        description: "A table like that of `oxbs conversion`. Its rates override those of --controls. Give [] for none."
    - calls:
        type: file
        description: "A library, or the arrays, from `oxbs import`. Give [] for none."
    - bs:
        type: file
        description: "The BS calls of one sample, as their caller wrote them. Give [] for none."
    - oxbs:
        type: file
        description: "The oxBS calls of one sample, as their caller wrote them. Give [] for none."
    - tab:
        type: file
        description: "The TAB-seq calls of one sample, as their caller wrote them. Give [] for none."
    - emseq:
        type: file
        description: "The EM-seq calls of one sample, as their caller wrote them. Give [] for none."
    - ace:
        type: file
        description: "The ACE-seq calls of one sample, as their caller wrote them. Give [] for none."
    - taps:
        type: file
        description: "The TAPS calls of one sample, as their caller wrote them. Give [] for none."
    - tapsb:
        type: file
        description: "The TAPS-beta calls of one sample, as their caller wrote them. Give [] for none."
    - caps:
        type: file
        description: "The CAPS calls of one sample, as their caller wrote them. Give [] for none."
    - nanopore:
        type: file
        description: "The Nanopore calls of one sample, as their caller wrote them. Give [] for none."
output:
  output:
    - - meta: *meta
      - "${prefix}levels.parquet":
          type: file
          description: "The levels, as Parquet."
  table:
    - - meta: *meta
      - "levels.tsv.gz":
          type: file
          description: "The same as gzipped TSV. Ask for it with --table=levels.tsv.gz."
  summary:
    - - meta: *meta
      - "summary.tsv":
          type: file
          description: "Each sample's mean levels, depth, chemistry and QC status. Ask for it with --summary=summary.tsv."
  detection:
    - - meta: *meta
      - "detection.tsv.gz":
          type: file
          description: "For arrays: the test of 5hmC > 0 in each group of replicates, as gzipped TSV. Ask for it with --detection=detection.tsv.gz."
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
