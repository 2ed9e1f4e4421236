// Written by `make generate` from the options of `methquant report`.
process REPORT {
    tag "${meta.id}"
    label 'process_single'
    conda "${moduleDir}/../environment.yml"
    container 'localhost/methquant:0.2.0'

    input:
    tuple val(meta), val(arguments),
        path(result, stageAs: 'inputs/result/?/*'),
        path(samples, stageAs: 'inputs/samples/*')

    output:
    tuple val(meta), path("${prefix}report.html"), emit: output
    tuple val(meta), path("report.pdf"), emit: pdf, optional: true
    tuple val(meta), path("figures"), emit: figures, optional: true
    tuple val(meta), path("multiqc"), emit: multiqc, optional: true
    tuple val(meta), path("results.xlsx"), emit: workbook, optional: true
    tuple val(meta), path("pca.tsv"), emit: pca, optional: true
    tuple val(meta), path('methquant.log'), emit: messages
    tuple val(meta), path('checksums.sha256'), emit: checksums
    path 'versions.yml', emit: versions

    script:
    def args = task.ext.args ?: ''
    prefix = task.ext.prefix ? "${task.ext.prefix}." : ''
    """
    set -o pipefail
    methquant report \\
        ${formatFlags('--result', result)} \\
        ${formatFlags('--samples', samples)} \\
        ${formatFlags('--output', prefix + 'report.html')} \\
        --threads ${task.cpus} --checksums checksums.sha256 ${quoteArguments(arguments)} ${args} 2>&1 | tee methquant.log >&2
    echo "${task.process}: {\$(methquant --version | sed 's/ /: /')}" > versions.yml
    """

    stub:
    prefix = task.ext.prefix ? "${task.ext.prefix}." : ''
    """
    touch '${prefix}report.html'
    touch 'report.pdf'
    mkdir 'figures'
    mkdir 'multiqc'
    touch 'multiqc/stub_mqc.json'
    touch 'results.xlsx'
    touch 'pca.tsv'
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
