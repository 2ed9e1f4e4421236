// Written by `make generate` from the options of `methquant qsea methylation`.
process QSEA_METHYLATION {
    tag "${meta.id}"
    label 'process_medium'
    conda "${moduleDir}/../../environment.yml"
    container 'localhost/methquant:0.2.0'

    input:
    tuple val(meta), val(arguments),
        path(counts, stageAs: 'inputs/counts/*'),
        path(profiles, stageAs: 'inputs/profiles/*'),
        path(genome, stageAs: 'inputs/genome/*'),
        path(panel, stageAs: 'inputs/panel/*')

    output:
    tuple val(meta), path("${prefix}methylation.parquet"), emit: output
    tuple val(meta), path("cpg_methylation.parquet"), emit: cpg_output, optional: true
    tuple val(meta), path('methquant.log'), emit: messages
    tuple val(meta), path('checksums.sha256'), emit: checksums
    path 'versions.yml', emit: versions

    script:
    def args = task.ext.args ?: ''
    prefix = task.ext.prefix ? "${task.ext.prefix}." : ''
    """
    set -o pipefail
    methquant qsea methylation \\
        ${formatFlags('--counts', counts)} \\
        ${formatFlags('--profiles', profiles)} \\
        ${formatFlags('--genome', genome)} \\
        ${formatFlags('--panel', panel)} \\
        ${formatFlags('--output', prefix + 'methylation.parquet')} \\
        --threads ${task.cpus} --checksums checksums.sha256 ${quoteArguments(arguments)} ${args} 2>&1 | tee methquant.log >&2
    echo "${task.process}: {\$(methquant --version | sed 's/ /: /')}" > versions.yml
    """

    stub:
    prefix = task.ext.prefix ? "${task.ext.prefix}." : ''
    """
    touch '${prefix}methylation.parquet'
    touch 'cpg_methylation.parquet'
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
