// Written by `make generate` from the options of `methquant qsea deconvolve`.
process QSEA_DECONVOLVE {
    tag "${meta.id}"
    label 'process_single'
    conda "${moduleDir}/../../environment.yml"
    container 'localhost/methquant:0.2.0'

    input:
    tuple val(meta), val(arguments),
        path(counts, stageAs: 'inputs/counts/*'),
        path(reference_counts, stageAs: 'inputs/reference_counts/*'),
        path(atlas, stageAs: 'inputs/atlas/*'),
        path(profiles, stageAs: 'inputs/profiles/*')

    output:
    tuple val(meta), path("${prefix}fractions.tsv"), emit: output
    tuple val(meta), path('methquant.log'), emit: messages
    tuple val(meta), path('checksums.sha256'), emit: checksums
    path 'versions.yml', emit: versions

    script:
    def args = task.ext.args ?: ''
    prefix = task.ext.prefix ? "${task.ext.prefix}." : ''
    """
    set -o pipefail
    methquant qsea deconvolve \\
        ${formatFlags('--counts', counts)} \\
        ${formatFlags('--reference-counts', reference_counts)} \\
        ${formatFlags('--atlas', atlas)} \\
        ${formatFlags('--profiles', profiles)} \\
        ${formatFlags('--output', prefix + 'fractions.tsv')} \\
        --threads ${task.cpus} --checksums checksums.sha256 ${quoteArguments(arguments)} ${args} 2>&1 | tee methquant.log >&2
    echo "${task.process}: {\$(methquant --version | sed 's/ /: /')}" > versions.yml
    """

    stub:
    prefix = task.ext.prefix ? "${task.ext.prefix}." : ''
    """
    touch '${prefix}fractions.tsv'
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
