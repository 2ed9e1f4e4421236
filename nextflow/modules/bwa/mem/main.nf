process BWA_MEM {
    tag "${meta.id}"
    label 'process_high'
    conda "${moduleDir}/../../reads_environment.yml"
    container 'localhost/methquant-reads:0.2.0'

    input:
    tuple val(meta), path(reads, stageAs: 'reads/*'), path(index, stageAs: 'index/*')

    output:
    tuple val(meta), path("${prefix}.bam"), emit: bam
    tuple val(meta), path('bwa.log'), emit: messages
    path 'versions.yml', emit: versions

    script:
    def args = task.ext.args ?: ''
    prefix = task.ext.prefix ?: meta.id
    """
    set -o pipefail
    bwt=\$(echo index/*.bwt)
    # With -K, the alignments do not depend on the thread count.
    {
        bwa mem -v 2 -K 100000000 -t ${task.cpus} -R '@RG\\tID:${meta.id}\\tSM:${meta.library ?: meta.id}' ${args} "\${bwt%.bwt}" reads/* \\
            | samtools fixmate -m -u - - \\
            | samtools sort -l 1 -@ ${task.cpus} -m 256M -T sorting -o '${prefix}.bam' -
    } 2>&1 | tee bwa.log >&2
    echo "${task.process}: {bwa: '\$(bwa 2>&1 | sed -n 's/^Version: //p')'}" > versions.yml
    """

    stub:
    prefix = task.ext.prefix ?: meta.id
    """
    touch '${prefix}.bam' bwa.log
    echo "${task.process}: {bwa: stub}" > versions.yml
    """
}
