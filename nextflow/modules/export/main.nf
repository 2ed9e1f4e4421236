// Written by `make generate` from the options of `methquant export`.
process EXPORT {
    tag "${meta.id}"
    label 'process_low'
    conda "${moduleDir}/../environment.yml"
    container 'localhost/methquant:0.2.0'

    input:
    tuple val(meta), val(arguments),
        path(result, stageAs: 'inputs/result/?/*'),
        path(samples, stageAs: 'inputs/samples/*'),
        path(regions, stageAs: 'inputs/regions/*'),
        path(genome, stageAs: 'inputs/genome/*')

    output:
    tuple val(meta), path("export.tsv"), emit: output, optional: true
    tuple val(meta), path("tracks"), emit: tracks, optional: true
    tuple val(meta), path('methquant.log'), emit: messages
    tuple val(meta), path('checksums.sha256'), emit: checksums
    path 'versions.yml', emit: versions

    script:
    def args = task.ext.args ?: ''
    prefix = task.ext.prefix ? "${task.ext.prefix}." : ''
    """
    set -o pipefail
    methquant export \\
        ${formatFlags('--result', result)} \\
        ${formatFlags('--samples', samples)} \\
        ${formatFlags('--regions', regions)} \\
        ${formatFlags('--genome', genome)} \\
        --threads ${task.cpus} --checksums checksums.sha256 ${quoteArguments(arguments)} ${args} 2>&1 | tee methquant.log >&2
    echo "${task.process}: {\$(methquant --version | sed 's/ /: /')}" > versions.yml
    """

    stub:
    prefix = task.ext.prefix ? "${task.ext.prefix}." : ''
    """
    touch 'export.tsv'
    mkdir 'tracks'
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
