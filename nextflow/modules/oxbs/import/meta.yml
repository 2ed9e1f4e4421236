# Written by `make generate`.
name: oxbs_import
description: "Bring one library's calls or alignments, or a study's arrays, into one format."
keywords: [methylation, methquant, oxbs, import]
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
    - controls:
        type: file
        description: "BED file of control cytosines or spans, with C, 5mC or 5hmC in column 4; or a table of whole control contigs and their states. Give [] for none."
    - genome:
        type: file
        description: "FASTA, 2bit or genome.parquet. It checks the positions, and gives Bismark coverage its strands so that they are merged. CRAM and alignments without XM tags need it. Give [] for none."
    - calls:
        type: file
        description: "One library's calls or bisulfite alignments. Several files, such as lanes, are added up. Give [] for none."
    - samples:
        type: file
        description: "Pairs arrays: its bs and oxbs columns name each sample's two. Give [] for none."
output:
  output:
    - - meta: *meta
      - "${prefix}calls.parquet":
          type: file
          description: "The calls or the arrays, as Parquet."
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
