// Written by `make generate` from the options of `methquant oxbs diff`.
process OXBS_DIFF {
    tag "${meta.id}"
    label 'process_medium'
    conda "${moduleDir}/../../environment.yml"
    container 'localhost/methquant:0.1.0'

    input:
    tuple val(meta), val(options),
        path(levels, stageAs: 'inputs/levels/*'),
        path(samples, stageAs: 'inputs/samples/*')

    output:
    tuple val(meta), path("${prefix}diff"), emit: output, optional: true
    tuple val(meta), path('methquant.log'), emit: messages
    path 'versions.yml', emit: versions

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = task.ext.args ?: ''
    prefix = task.ext.prefix ? "${task.ext.prefix}." : ''
    """
    set -o pipefail
    methquant oxbs diff \\
        ${flags('--levels', levels)} \\
        ${flags('--samples', samples)} \\
        ${flags('--output', prefix + 'diff')} \\
        --threads ${task.cpus} ${quoted(options)} ${args} 2>&1 | tee methquant.log >&2
    echo "${task.process}: {\$(methquant --version | sed 's/ /: /')}" > versions.yml
    """

    stub:
    prefix = task.ext.prefix ? "${task.ext.prefix}." : ''
    """
    mkdir '${prefix}diff'
    touch '${prefix}diff/stub.sites.parquet'
    touch '${prefix}diff/stub.regions.tsv'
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
