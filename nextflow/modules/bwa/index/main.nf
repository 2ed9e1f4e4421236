process BWA_INDEX {
    tag "${meta.id}"
    label 'process_index'
    conda "${moduleDir}/../../reads_environment.yml"
    container 'localhost/methquant-reads:0.2.0'

    input:
    tuple val(meta), path(fasta, stageAs: 'inputs/fasta/*')

    output:
    tuple val(meta), path('index'), emit: index
    tuple val(meta), path('bwa.log'), emit: messages
    tuple val(meta), path('checksums.sha256'), emit: checksums
    path 'versions.yml', emit: versions

    script:
    def args = task.ext.args ?: ''
    """
    set -o pipefail
    if [ "\$(gzip -dcf < inputs/fasta/* | head -c 1)" != '>' ]; then
        echo Error: inputs/fasta/* 'is not FASTA; give a FASTA file, or its index with --bwa_index or --host_index' >&2
        exit 1
    fi
    mkdir index
    bwa index -p index/${meta.id} ${args} inputs/fasta/* 2>&1 | tee bwa.log >&2
    sha256sum inputs/fasta/* index/* > checksums.sha256
    echo "${task.process}: {bwa: '\$(bwa 2>&1 | sed -n 's/^Version: //p')'}" > versions.yml
    """

    stub:
    """
    mkdir index
    touch index/${meta.id}.{amb,ann,bwt,pac,sa} bwa.log checksums.sha256
    echo "${task.process}: {bwa: stub}" > versions.yml
    """
}
