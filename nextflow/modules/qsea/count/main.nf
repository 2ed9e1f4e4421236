// Written by `make generate` from the options of `methquant qsea count`.
process QSEA_COUNT {
    tag "${meta.id}"
    label 'process_single'
    conda "${moduleDir}/../../environment.yml"
    container 'localhost/methquant:0.2.0'

    input:
    tuple val(meta), val(arguments),
        path(regions, stageAs: 'inputs/regions/*'),
        path(blacklist, stageAs: 'inputs/blacklist/*'),
        path(alignments, stageAs: 'inputs/alignments/?/*'),
        path(genome, stageAs: 'inputs/genome/*')

    output:
    tuple val(meta), path("${prefix}library.parquet"), emit: output
    tuple val(meta), path('methquant.log'), emit: messages
    tuple val(meta), path('checksums.sha256'), emit: checksums
    path 'versions.yml', emit: versions

    script:
    def args = task.ext.args ?: ''
    prefix = task.ext.prefix ? "${task.ext.prefix}." : ''
    """
    set -o pipefail
    methquant qsea count \\
        ${formatFlags('--regions', regions)} \\
        ${formatFlags('--blacklist', blacklist)} \\
        ${formatFlags('--alignments', alignments)} \\
        ${formatFlags('--genome', genome)} \\
        ${formatFlags('--output', prefix + 'library.parquet')} \\
        --threads ${task.cpus} --checksums checksums.sha256 ${quoteArguments(arguments)} ${args} 2>&1 | tee methquant.log >&2
    echo "${task.process}: {\$(methquant --version | sed 's/ /: /')}" > versions.yml
    """

    stub:
    prefix = task.ext.prefix ? "${task.ext.prefix}." : ''
    """
    touch '${prefix}library.parquet'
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
