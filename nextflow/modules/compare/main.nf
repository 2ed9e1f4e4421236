// Written by `make generate` from the options of `methquant compare`.
process COMPARE {
    tag "${meta.id}"
    label 'process_low'
    conda "${moduleDir}/../environment.yml"
    container 'localhost/methquant:0.1.0'

    input:
    tuple val(meta), val(options),
        path(genes, stageAs: 'inputs/genes/*'),
        path(expression, stageAs: 'inputs/expression/*'),
        path(methylation, stageAs: 'inputs/methylation/*'),
        path(bisulfite, stageAs: 'inputs/bisulfite/?/*'),
        path(samples, stageAs: 'inputs/samples/*')

    output:
    tuple val(meta), path("${prefix}comparison"), emit: output, optional: true
    tuple val(meta), path('methquant.log'), emit: messages
    path 'versions.yml', emit: versions

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = task.ext.args ?: ''
    prefix = task.ext.prefix ? "${task.ext.prefix}." : ''
    """
    set -o pipefail
    methquant compare \\
        ${flags('--genes', genes)} \\
        ${flags('--expression', expression)} \\
        ${flags('--methylation', methylation)} \\
        ${flags('--bisulfite', bisulfite)} \\
        ${flags('--samples', samples)} \\
        ${flags('--output', prefix + 'comparison')} \\
        --threads ${task.cpus} ${quoted(options)} ${args} 2>&1 | tee methquant.log >&2
    echo "${task.process}: {\$(methquant --version | sed 's/ /: /')}" > versions.yml
    """

    stub:
    prefix = task.ext.prefix ? "${task.ext.prefix}." : ''
    """
    mkdir '${prefix}comparison'
    touch methquant.log
    echo "${task.process}: {\$(methquant --version | sed 's/ /: /')}" > versions.yml
    """
}

def quoted(words) {
    words.collect { word -> "'" + word.toString().replace("'", "'\\''") + "'" }.join(' ')
}

// The flag once for each of no, one or several values.
def flags(flag, values) {
    quoted((values instanceof Collection ? values : [values]).collect { value -> flag + '=' + value.toString() })
}
