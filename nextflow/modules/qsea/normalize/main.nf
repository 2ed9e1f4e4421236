// Written by `make generate` from the options of `methquant qsea normalize`.
process QSEA_NORMALIZE {
    tag "${meta.id}"
    label 'process_medium'
    conda "${moduleDir}/../../environment.yml"
    container 'localhost/methquant:0.2.0'

    input:
    tuple val(meta), val(arguments),
        path(samples, stageAs: 'inputs/samples/*'),
        path(library, stageAs: 'inputs/library/?/*'),
        path(input_library, stageAs: 'inputs/input_library/?/*'),
        path(cnv, stageAs: 'inputs/cnv/*'),
        path(genome, stageAs: 'inputs/genome/*'),
        path(counts, stageAs: 'inputs/counts/*'),
        path(library_factors, stageAs: 'inputs/library_factors/*'),
        path(hyper_stable, stageAs: 'inputs/hyper_stable/*'),
        path(panel, stageAs: 'inputs/panel/*')

    output:
    tuple val(meta), path("${prefix}counts.parquet"), emit: output
    tuple val(meta), path("cnv.tsv"), emit: cnv_output, optional: true
    tuple val(meta), path('methquant.log'), emit: messages
    tuple val(meta), path('checksums.sha256'), emit: checksums
    path 'versions.yml', emit: versions

    script:
    def args = task.ext.args ?: ''
    prefix = task.ext.prefix ? "${task.ext.prefix}." : ''
    """
    set -o pipefail
    methquant qsea normalize \\
        ${formatFlags('--samples', samples)} \\
        ${formatFlags('--library', library)} \\
        ${formatFlags('--input-library', input_library)} \\
        ${formatFlags('--cnv', cnv)} \\
        ${formatFlags('--genome', genome)} \\
        ${formatFlags('--counts', counts)} \\
        ${formatFlags('--library-factors', library_factors)} \\
        ${formatFlags('--hyper-stable', hyper_stable)} \\
        ${formatFlags('--panel', panel)} \\
        ${formatFlags('--output', prefix + 'counts.parquet')} \\
        --threads ${task.cpus} --checksums checksums.sha256 ${quoteArguments(arguments)} ${args} 2>&1 | tee methquant.log >&2
    echo "${task.process}: {\$(methquant --version | sed 's/ /: /')}" > versions.yml
    """

    stub:
    prefix = task.ext.prefix ? "${task.ext.prefix}." : ''
    """
    touch '${prefix}counts.parquet'
    touch 'cnv.tsv'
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
