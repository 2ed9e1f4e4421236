// Written by `make generate` from the options of `methquant annotate`.
process ANNOTATE {
    tag "${meta.id}"
    label 'process_single'
    conda "${moduleDir}/../environment.yml"
    container 'localhost/methquant:0.2.0'

    input:
    tuple val(meta), val(arguments),
        path(genes, stageAs: 'inputs/genes/*'),
        path(islands, stageAs: 'inputs/islands/*'),
        path(features, stageAs: 'inputs/features/?/*'),
        path(gene_sets, stageAs: 'inputs/gene_sets/*'),
        path(regions, stageAs: 'inputs/regions/*'),
        path(tests, stageAs: 'inputs/tests/*'),
        path(genome, stageAs: 'inputs/genome/*')

    output:
    tuple val(meta), path("${prefix}regions.tsv"), emit: output
    tuple val(meta), path("enrichment.tsv"), emit: enrichment, optional: true
    tuple val(meta), path("genes.tsv"), emit: gene_summary, optional: true
    tuple val(meta), path("gene_sets.tsv"), emit: gene_set_enrichment, optional: true
    tuple val(meta), path('methquant.log'), emit: messages
    tuple val(meta), path('checksums.sha256'), emit: checksums
    path 'versions.yml', emit: versions

    script:
    def args = task.ext.args ?: ''
    prefix = task.ext.prefix ? "${task.ext.prefix}." : ''
    """
    set -o pipefail
    methquant annotate \\
        ${formatFlags('--genes', genes)} \\
        ${formatFlags('--islands', islands)} \\
        ${formatFlags('--features', features)} \\
        ${formatFlags('--gene-sets', gene_sets)} \\
        ${formatFlags('--regions', regions)} \\
        ${formatFlags('--tests', tests)} \\
        ${formatFlags('--genome', genome)} \\
        ${formatFlags('--output', prefix + 'regions.tsv')} \\
        --threads ${task.cpus} --checksums checksums.sha256 ${quoteArguments(arguments)} ${args} 2>&1 | tee methquant.log >&2
    echo "${task.process}: {\$(methquant --version | sed 's/ /: /')}" > versions.yml
    """

    stub:
    prefix = task.ext.prefix ? "${task.ext.prefix}." : ''
    """
    touch '${prefix}regions.tsv'
    touch 'enrichment.tsv'
    touch 'genes.tsv'
    touch 'gene_sets.tsv'
    touch methquant.log checksums.sha256
    echo "${task.process}: {\$(methquant --version | sed 's/ /: /')}" > versions.yml
    """
}

def quoteArguments(arguments) {
    arguments.collect { argument -> "'" + argument.toString().replace("'", "'\\''") + "'" }.join(' ')
}

// Repeats `flag` for each of zero or more values.
def formatFlags(flag, values) {
    quoteArguments((values instanceof Collection ? values : [values]).collect { value -> flag + '=' + value.toString() })
}
