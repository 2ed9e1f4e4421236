// Written by `make generate` from the options of `methquant qsea check`.
process QSEA_CHECK {
    tag "${meta.id}"
    label 'process_single'
    conda "${moduleDir}/../../environment.yml"
    container 'localhost/methquant:0.2.0'

    input:
    tuple val(meta), val(arguments),
        path(samples, stageAs: 'inputs/samples/*'),
        path(reference_levels, stageAs: 'inputs/reference_levels/*'),
        path(genes, stageAs: 'inputs/genes/*'),
        path(expression, stageAs: 'inputs/expression/*'),
        path(panel, stageAs: 'inputs/panel/*'),
        path(reference_counts, stageAs: 'inputs/reference_counts/*'),
        path(atlas, stageAs: 'inputs/atlas/*'),
        path(model, stageAs: 'inputs/model/*')

    output:
    tuple val(meta), path("${prefix}samples.json"), emit: output
    tuple val(meta), path('methquant.log'), emit: messages
    tuple val(meta), path('checksums.sha256'), emit: checksums
    path 'versions.yml', emit: versions

    script:
    def args = task.ext.args ?: ''
    prefix = task.ext.prefix ? "${task.ext.prefix}." : ''
    """
    set -o pipefail
    methquant qsea check \\
        ${formatFlags('--samples', samples)} \\
        ${formatFlags('--reference-levels', reference_levels)} \\
        ${formatFlags('--genes', genes)} \\
        ${formatFlags('--expression', expression)} \\
        ${formatFlags('--panel', panel)} \\
        ${formatFlags('--reference-counts', reference_counts)} \\
        ${formatFlags('--atlas', atlas)} \\
        ${formatFlags('--model', model)} \\
        ${formatFlags('--output', prefix + 'samples.json')} \\
        --threads ${task.cpus} --checksums checksums.sha256 ${quoteArguments(arguments)} ${args} 2>&1 | tee methquant.log >&2
    echo "${task.process}: {\$(methquant --version | sed 's/ /: /')}" > versions.yml
    """

    stub:
    // The real command: it is quick, and the rest of a stub run needs its result.
    def args = task.ext.args ?: ''
    prefix = task.ext.prefix ? "${task.ext.prefix}." : ''
    """
    set -o pipefail
    methquant qsea check \\
        ${formatFlags('--samples', samples)} \\
        ${formatFlags('--reference-levels', reference_levels)} \\
        ${formatFlags('--genes', genes)} \\
        ${formatFlags('--expression', expression)} \\
        ${formatFlags('--panel', panel)} \\
        ${formatFlags('--reference-counts', reference_counts)} \\
        ${formatFlags('--atlas', atlas)} \\
        ${formatFlags('--model', model)} \\
        ${formatFlags('--output', prefix + 'samples.json')} \\
        --threads ${task.cpus} --checksums checksums.sha256 ${quoteArguments(arguments)} ${args} 2>&1 | tee methquant.log >&2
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
