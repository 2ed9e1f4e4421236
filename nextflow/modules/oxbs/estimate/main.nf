// Written by `make generate` from the options of `methquant oxbs estimate`.
process OXBS_ESTIMATE {
    tag "${meta.id}"
    label 'process_medium'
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
        path(samples, stageAs: 'inputs/samples/*'),
        path(controls, stageAs: 'inputs/controls/*'),
        path(regions, stageAs: 'inputs/regions/*'),
        path(rates, stageAs: 'inputs/rates/?/*'),
        path(calls, stageAs: 'inputs/calls/?/*'),
        path(bs, stageAs: 'inputs/bs/*'),
        path(oxbs, stageAs: 'inputs/oxbs/*'),
        path(tab, stageAs: 'inputs/tab/*'),
        path(emseq, stageAs: 'inputs/emseq/*'),
        path(ace, stageAs: 'inputs/ace/*'),
        path(taps, stageAs: 'inputs/taps/*'),
        path(tapsb, stageAs: 'inputs/tapsb/*'),
        path(caps, stageAs: 'inputs/caps/*'),
        path(nanopore, stageAs: 'inputs/nanopore/*')

    output:
    tuple val(meta), path("${prefix}levels.parquet"), emit: output
    tuple val(meta), path("levels.tsv.gz"), emit: table, optional: true
    tuple val(meta), path("summary.tsv"), emit: summary, optional: true
    tuple val(meta), path("detection.tsv.gz"), emit: detection, optional: true
    tuple val(meta), path('methquant.log'), emit: messages
    tuple val(meta), path('checksums.sha256'), emit: checksums
    path 'versions.yml', emit: versions

    script:
    def args = task.ext.args ?: ''
    prefix = task.ext.prefix ? "${task.ext.prefix}." : ''
    """
    set -o pipefail
    methquant oxbs estimate \\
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
        ${formatFlags('--samples', samples)} \\
        ${formatFlags('--controls', controls)} \\
        ${formatFlags('--regions', regions)} \\
        ${formatFlags('--rates', rates)} \\
        ${formatFlags('--calls', calls)} \\
        ${formatFlags('--bs', bs)} \\
        ${formatFlags('--oxbs', oxbs)} \\
        ${formatFlags('--tab', tab)} \\
        ${formatFlags('--emseq', emseq)} \\
        ${formatFlags('--ace', ace)} \\
        ${formatFlags('--taps', taps)} \\
        ${formatFlags('--tapsb', tapsb)} \\
        ${formatFlags('--caps', caps)} \\
        ${formatFlags('--nanopore', nanopore)} \\
        ${formatFlags('--output', prefix + 'levels.parquet')} \\
        --threads ${task.cpus} --checksums checksums.sha256 ${quoteArguments(arguments)} ${args} 2>&1 | tee methquant.log >&2
    echo "${task.process}: {\$(methquant --version | sed 's/ /: /')}" > versions.yml
    """

    stub:
    prefix = task.ext.prefix ? "${task.ext.prefix}." : ''
    """
    touch '${prefix}levels.parquet'
    gzip < /dev/null > 'levels.tsv.gz'
    touch 'summary.tsv'
    gzip < /dev/null > 'detection.tsv.gz'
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
