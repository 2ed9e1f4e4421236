process BWA_HOST_FILTER {
    tag "${meta.id}"
    label 'process_high'
    conda "${moduleDir}/../../reads_environment.yml"
    container 'localhost/methquant-reads:0.2.0'

    input:
    tuple val(meta), path(reads, stageAs: 'reads/*', arity: '1..2'), path(index, stageAs: 'index/*')

    output:
    tuple val(meta), path('graft_?.fastq.gz', arity: '1..2'), emit: reads
    tuple val(meta), path("${prefix}.host_mqc.tsv"), emit: counts
    tuple val(meta), path('bwa.log'), emit: messages
    path 'versions.yml', emit: versions

    script:
    def args = task.ext.args ?: ''
    // bwa mem also reports short local matches. A mismatch costs 5, so 0.8 allows 4% of them.
    def minScorePerBase = task.ext.min_score_per_base ?: 0.8
    def outputs = reads.size() == 2 ? '-1 graft_1.fastq.gz -2 graft_2.fastq.gz' : '-0 graft_1.fastq.gz'
    prefix = task.ext.prefix ?: meta.id
    """
    set -o pipefail
    bwt=\$(echo index/*.bwt)
    printf '%s\\n' '# id: host_filter' '# section_name: Host read removal' '# plot_type: bargraph' \\
        '# description: Read pairs, or single reads, that align to the host genome.' \\
        \$'Sample\\tKept\\tHost' > '${prefix}.host_mqc.tsv'
    {
        bwa mem -v 2 -K 100000000 -t ${task.cpus} ${args} "\${bwt%.bwt}" reads/* \\
            | samtools view -h -F SECONDARY,SUPPLEMENTARY - \\
            | awk -F '\\t' '
                /^@/ { print; next }
                {
                    records = records \$0 "\\n"
                    bases += length(\$10)
                    if (match(\$0, /\\tAS:i:[0-9]+/)) score += substr(\$0, RSTART + 6, RLENGTH - 6)
                }
                ++read_count % ${reads.size()} == 0 {
                    if (score >= ${minScorePerBase} * bases) host_count++
                    else { printf "%s", records; kept_count++ }
                    records = ""; bases = score = 0
                }
                END { printf "${meta.id}\\t%.0f\\t%.0f\\n", kept_count, host_count >> "${prefix}.host_mqc.tsv" }' \\
            | samtools fastq -n -c 1 ${outputs} -
    } 2>&1 | tee bwa.log >&2
    echo "${task.process}: {bwa: '\$(bwa 2>&1 | sed -n 's/^Version: //p')'}" > versions.yml
    """

    stub:
    prefix = task.ext.prefix ?: meta.id
    """
    gzip < /dev/null > graft_1.fastq.gz
    touch '${prefix}.host_mqc.tsv' bwa.log
    echo "${task.process}: {bwa: stub}" > versions.yml
    """
}
