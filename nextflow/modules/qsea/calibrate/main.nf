// Written by `make generate` from the options of `methquant qsea calibrate`.
process QSEA_CALIBRATE {
    tag "${meta.id}"
    label 'process_medium'
    conda "${moduleDir}/../../environment.yml"
    container 'localhost/methquant:0.2.0'

    input:
    tuple val(meta), val(arguments),
        path(reference_levels, stageAs: 'inputs/reference_levels/*'),
        path(counts, stageAs: 'inputs/counts/*'),
        path(bisulfite, stageAs: 'inputs/bisulfite/?/*')

    output:
    tuple val(meta), path("${prefix}profiles.parquet"), emit: output
    tuple val(meta), path("libraries.tsv"), emit: libraries, optional: true
    tuple val(meta), path('methquant.log'), emit: messages
    tuple val(meta), path('checksums.sha256'), emit: checksums
    path 'versions.yml', emit: versions

    script:
    def args = task.ext.args ?: ''
    prefix = task.ext.prefix ? "${task.ext.prefix}." : ''
    """
    set -o pipefail
    methquant qsea calibrate \\
        ${formatFlags('--reference-levels', reference_levels)} \\
        ${formatFlags('--counts', counts)} \\
        ${formatFlags('--bisulfite', bisulfite)} \\
        ${formatFlags('--output', prefix + 'profiles.parquet')} \\
        --threads ${task.cpus} --checksums checksums.sha256 ${quoteArguments(arguments)} ${args} 2>&1 | tee methquant.log >&2
    echo "${task.process}: {\$(methquant --version | sed 's/ /: /')}" > versions.yml
    """

    stub:
    prefix = task.ext.prefix ? "${task.ext.prefix}." : ''
    """
    touch '${prefix}profiles.parquet'
    touch 'libraries.tsv'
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
