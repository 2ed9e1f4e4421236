// Written by `make generate` from the options of `methquant oxbs import`.
process OXBS_IMPORT {
    tag "${meta.id}"
    label 'process_single'
    conda "${moduleDir}/../../environment.yml"
    container 'localhost/methquant:0.2.0'

    input:
    tuple val(meta), val(arguments),
        path(bs_beta, stageAs: 'inputs/bs_beta/*'),
        path(oxbs_beta, stageAs: 'inputs/oxbs_beta/*'),
        path(bs_total, stageAs: 'inputs/bs_total/*'),
        path(oxbs_total, stageAs: 'inputs/oxbs_total/*'),
        path(bs_methylated, stageAs: 'inputs/bs_methylated/*'),
        path(bs_unmethylated, stageAs: 'inputs/bs_unmethylated/*'),
        path(oxbs_methylated, stageAs: 'inputs/oxbs_methylated/*'),
        path(oxbs_unmethylated, stageAs: 'inputs/oxbs_unmethylated/*'),
        path(array_table, stageAs: 'inputs/array_table/?/*'),
        path(idat, stageAs: 'inputs/idat/?/*'),
        path(idat_sheet, stageAs: 'inputs/idat_sheet/*'),
        path(manifest, stageAs: 'inputs/manifest/*'),
        path(probe_mask, stageAs: 'inputs/probe_mask/*'),
        path(controls, stageAs: 'inputs/controls/*'),
        path(genome, stageAs: 'inputs/genome/*'),
        path(calls, stageAs: 'inputs/calls/?/*'),
        path(samples, stageAs: 'inputs/samples/*')

    output:
    tuple val(meta), path("${prefix}calls.parquet"), emit: output
    tuple val(meta), path('methquant.log'), emit: messages
    tuple val(meta), path('checksums.sha256'), emit: checksums
    path 'versions.yml', emit: versions

    script:
    def args = task.ext.args ?: ''
    prefix = task.ext.prefix ? "${task.ext.prefix}." : ''
    """
    set -o pipefail
    methquant oxbs import \\
        ${formatFlags('--bs-beta', bs_beta)} \\
        ${formatFlags('--oxbs-beta', oxbs_beta)} \\
        ${formatFlags('--bs-total', bs_total)} \\
        ${formatFlags('--oxbs-total', oxbs_total)} \\
        ${formatFlags('--bs-methylated', bs_methylated)} \\
        ${formatFlags('--bs-unmethylated', bs_unmethylated)} \\
        ${formatFlags('--oxbs-methylated', oxbs_methylated)} \\
        ${formatFlags('--oxbs-unmethylated', oxbs_unmethylated)} \\
        ${formatFlags('--array-table', array_table)} \\
        ${formatFlags('--idat', idat)} \\
        ${formatFlags('--idat-sheet', idat_sheet)} \\
        ${formatFlags('--manifest', manifest)} \\
        ${formatFlags('--probe-mask', probe_mask)} \\
        ${formatFlags('--controls', controls)} \\
        ${formatFlags('--genome', genome)} \\
        ${formatFlags('--calls', calls)} \\
        ${formatFlags('--samples', samples)} \\
        ${formatFlags('--output', prefix + 'calls.parquet')} \\
        --threads ${task.cpus} --checksums checksums.sha256 ${quoteArguments(arguments)} ${args} 2>&1 | tee methquant.log >&2
    echo "${task.process}: {\$(methquant --version | sed 's/ /: /')}" > versions.yml
    """

    stub:
    prefix = task.ext.prefix ? "${task.ext.prefix}." : ''
    """
    touch '${prefix}calls.parquet'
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
