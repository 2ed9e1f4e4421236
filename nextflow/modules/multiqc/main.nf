process MULTIQC {
    tag "${meta.id}"
    label 'process_single'
    conda "${moduleDir}/environment.yml"
    container 'localhost/methquant:0.2.0'

    input:
    tuple val(meta), path(content, stageAs: 'inputs/*')

    output:
    tuple val(meta), path('multiqc_report.html'), emit: report
    tuple val(meta), path('multiqc_data'), emit: data
    path 'versions.yml', emit: versions

    script:
    def args = task.ext.args ?: ''
    def config = [software_versions: meta.versions ?: [:], use_filename_as_sample_name: ['fastp'], extra_fn_clean_exts: ['.fastp']]
    """
    echo '${groovy.json.JsonOutput.toJson(config)}' > methquant.yaml
    multiqc --no-version-check --no-ai --interactive --config methquant.yaml \\
        --module custom_content --module fastp --module samtools ${args} inputs
    echo "${task.process}: {multiqc: '\$(multiqc --version | sed 's/.* //')'}" > versions.yml
    """

    stub:
    """
    mkdir multiqc_data
    touch multiqc_report.html
    echo "${task.process}: {multiqc: stub}" > versions.yml
    """
}
