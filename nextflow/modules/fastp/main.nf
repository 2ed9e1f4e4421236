process FASTP {
    tag "${meta.id}"
    label 'process_medium'
    conda "${moduleDir}/../reads_environment.yml"
    container 'localhost/methquant-reads:0.2.0'

    input:
    tuple val(meta), val(arguments), path(reads, stageAs: 'inputs/reads/?/*', arity: '1..2')

    output:
    tuple val(meta), path('trimmed_?.fastq.gz', arity: '1..2'), emit: reads
    tuple val(meta), path("${prefix}.fastp.json"), emit: json
    tuple val(meta), path('fastp.log'), emit: messages
    tuple val(meta), path('checksums.sha256'), emit: checksums
    path 'versions.yml', emit: versions

    script:
    def args = task.ext.args ?: ''
    def mate = reads.size() == 2 ? '--in2 reads_2.fastq$suffix_2 --out2 trimmed_2.fastq.gz' : ''
    prefix = task.ext.prefix ?: meta.id
    """
    set -o pipefail
    # fastp recognizes gzip by the file name alone.
    number=0
    for path in inputs/reads/*/*; do
        number=\$((number + 1))
        suffix=\$([ "\$(od -An -N2 -tx1 "\$path")" != ' 1f 8b' ] || echo .gz)
        declare "suffix_\$number=\$suffix"
        ln -s "\$path" "reads_\$number.fastq\$suffix"
    done
    sha256sum inputs/reads/*/* > checksums.sha256 &
    checksum_job=\$!
    for path in inputs/reads/*/*; do gzip -dcf < "\$path" | wc -l || exit; done > line_counts &
    count_job=\$!
    # --fix_mgi_id keeps a UMI from being appended to the /1 or /2 of a read name.
    fastp --in1 reads_1.fastq\$suffix_1 --out1 trimmed_1.fastq.gz ${mate} \\
        --json '${prefix}.fastp.json' --html /dev/null --compression 1 --dont_eval_duplication \\
        --fix_mgi_id --thread ${task.cpus} ${arguments.join(' ')} ${args} 2>&1 | tee fastp.log >&2
    wait \$checksum_job

    # fastp exits with 0 after a truncated record, and at the end of the shorter mate file.
    read_count=\$(grep -m 1 '"total_reads"' '${prefix}.fastp.json' | tr -dc 0-9)
    if ! wait \$count_job || grep -q '^ERROR' fastp.log \\
        || ! awk -v expected=\$((read_count / ${reads.size()})) 'int((\$1 + 1) / 4) != expected { exit 1 }' line_counts; then
        echo Error: inputs/reads/*/* 'must be complete FASTQ files with equal numbers of reads; copy them again' >&2
        exit 1
    fi
    echo "${task.process}: {fastp: '\$(fastp --version 2>&1 | sed 's/fastp //')'}" > versions.yml
    """

    stub:
    prefix = task.ext.prefix ?: meta.id
    """
    gzip < /dev/null > trimmed_1.fastq.gz
    touch '${prefix}.fastp.json' fastp.log checksums.sha256
    echo "${task.process}: {fastp: stub}" > versions.yml
    """
}
