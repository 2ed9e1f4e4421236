process SAMTOOLS_MARKDUP {
    tag "${meta.id}"
    label 'process_medium'
    conda "${moduleDir}/../../reads_environment.yml"
    container 'localhost/methquant-reads:0.2.0'

    input:
    tuple val(meta), val(hasUmis), path(lanes, stageAs: 'lanes/*')

    output:
    tuple val(meta), path("${prefix}.bam"), emit: bam
    tuple val(meta), path("${prefix}.bam.bai"), emit: bai, optional: true
    tuple val(meta), path("${prefix}.markdup.txt"), emit: metrics
    tuple val(meta), path("${prefix}.stats"), emit: stats
    tuple val(meta), path('samtools.log'), emit: messages
    tuple val(meta), path('checksums.sha256'), emit: checksums
    path 'versions.yml', emit: versions

    script:
    def args = task.ext.args ?: ''
    // fastp and Illumina's converters put the UMI after the last colon of the read name.
    def umi = hasUmis ? "--barcode-rgx ':([A-Za-z_+-]+)\$'" : ''
    prefix = task.ext.prefix ?: meta.id
    """
    set -o pipefail
    {
        samtools merge -u -@ ${task.cpus} -o - lanes/* \\
            | samtools markdup -@ ${task.cpus} -T marking -f '${prefix}.markdup.txt' ${umi} ${args} - '${prefix}.bam'
    } 2>&1 | tee samtools.log >&2
    if grep -q 'failed attempts to get barcodes' samtools.log; then
        echo 'Error: read names of ${meta.id} do not end in a UMI; check --umi_location' >&2
        exit 1
    fi
    samtools stats -@ ${task.cpus} '${prefix}.bam' > '${prefix}.stats'
    # BAI cannot index a contig of over 512 Mb, and counting needs no index.
    samtools index -@ ${task.cpus} '${prefix}.bam' || rm -f '${prefix}.bam.bai'
    sha256sum '${prefix}'.bam* > checksums.sha256
    echo "${task.process}: {samtools: '\$(samtools version | sed -n '1s/.* //p')'}" > versions.yml
    """

    stub:
    prefix = task.ext.prefix ?: meta.id
    """
    touch '${prefix}'.{bam,bam.bai,markdup.txt,stats} samtools.log checksums.sha256
    echo "${task.process}: {samtools: stub}" > versions.yml
    """
}
