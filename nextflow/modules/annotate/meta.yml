# Written by `make generate`.
name: annotate
description: "Add genes, CpG islands and other features to regions, and test each for enrichment."
keywords: [methylation, methquant, annotate]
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
    - islands:
        type: file
        description: "BED file of CpG islands. Without it, they are found in the genome's sequence. Give [] for none."
    - features:
        type: file
        description: "BED file of feature sets, such as binding sites; column 4 names each row's set. Give [] for none."
    - gene_sets:
        type: file
        description: "GMT file of gene sets, such as pathways, to test for enrichment. It needs --genes. Give [] for none."
    - regions:
        type: file
        description: "The regions of one comparison, from `qsea dmr` or `oxbs diff`, or any BED file."
    - tests:
        type: file
        description: "The tests of the same comparison: the background for --enrichment. Give [] for none."
    - genome:
        type: file
        description: "FASTA, 2bit or the output of `genome`, in which to find CpG islands. Give [] for none."
output:
  output:
    - - meta: *meta
      - "${prefix}regions.tsv":
          type: file
          description: "The regions with their annotation."
  enrichment:
    - - meta: *meta
      - "enrichment.tsv":
          type: file
          description: "How much more often each feature set gains or loses methylation than the tested windows do. Ask for it with --enrichment=enrichment.tsv."
  gene_summary:
    - - meta: *meta
      - "genes.tsv":
          type: file
          description: "With --genes: a row for each gene that overlaps a region. Ask for it with --gene-summary=genes.tsv."
  gene_set_enrichment:
    - - meta: *meta
      - "gene_sets.tsv":
          type: file
          description: "With --gene-sets: the over-representation of each set among those genes. Ask for it with --gene-set-enrichment=gene_sets.tsv."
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
