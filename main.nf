#!/usr/bin/env nextflow
// docs/nextflow.md is the manual; `nextflow run . --help` lists the parameters.
include { ANALYSIS } from './nextflow/modules/analysis/main'
include { MULTIQC } from './nextflow/modules/multiqc/main'
include { nameOutputs } from './nextflow/utils/channels'
include { resolveInputFile ; resolveOptionFiles } from './nextflow/utils/files'
include { buildTask ; getOptions ; validateOptions } from './nextflow/utils/options'
include { formatHelp ; getSpecifiedParameters ; inferAnalysis ; selectRunOptions } from './nextflow/utils/parameters'
include { publishPlaceholders ; publishResults ; validateOutputDirectory } from './nextflow/utils/publishing'
include { buildRunRecord ; collectChecksums ; listInputs ; writePipelineInfo } from './nextflow/utils/record'
include { DEMO } from './nextflow/workflows/demo'
include { OXBS ; QSEA } from './nextflow/workflows/main'

workflow {
    if (params.help.toString().toBoolean()) {
        println(formatHelp())
    }
    else {
        METHQUANT(getSpecifiedParameters(params))
    }
}

workflow METHQUANT {
    take:
    parameters

    main:
    def settings = validateOptions('pipeline', parameters.subMap(getOptions('pipeline').keySet()))
    def outdir = file(settings.outdir, glob: false)
    if (!outdir.mkdirs()) {
        error("${outdir.toUriString()} cannot be created; choose another --outdir")
    }

    def runOptions = selectRunOptions(parameters)
    def analysis = settings.analysis ?: inferAnalysis(parameters)
    if (settings.demo && parameters.samples == null && (settings.analysis || !analysis)) {
        selected = DEMO(analysis ?: 'qsea', runOptions)
    }
    else if (analysis) {
        selected = channel.of([analysis, runOptions])
    }
    else if (parameters.samples != null) {
        ANALYSIS(channel.of(buildTask('analysis', [samples: resolveInputFile(parameters.samples, launchDir, '--input')])))
        selected = ANALYSIS.out.output.map { _meta, path -> [path.text.trim(), runOptions] }
    }
    else {
        error('--input is required; see --help')
    }
    validated = selected.map { name, options ->
        if (!workflow.stubRun) {
            def command = name + ' run'
            validateOutputDirectory(outdir, command, resolveOptionFiles(validateOptions(command, options), getOptions(command)))
        }
        [name, options]
    }
    QSEA(validated.filter { name, _options -> name == 'qsea' }.map { _name, options -> options })
    OXBS(validated.filter { name, _options -> name == 'oxbs' }.map { _name, options -> options })
    def analysisResults = QSEA.out.results.mix(OXBS.out.results)
    def study = QSEA.out.study.mix(OXBS.out.study)
    def analysisVersions = QSEA.out.versions.mix(OXBS.out.versions)
        .map { path -> readVersions(path) }
        .mix(study.map { options -> options.sheet?.versions ?: [:] })
        .reduce([nextflow: workflow.nextflow.version.toString()]) { merged, entries -> (merged + entries).sort() }

    MULTIQC(
        analysisResults.filter { name, _path -> name ==~ '(multiqc|read_qc)/.*(json|tsv|stats)' && !settings.no_multiqc }
            .map { _name, path -> path }
            .collect(flat: false, sort: true)
            .map { paths -> [paths] }
            .combine(analysisVersions)
            .map { paths, entries -> [[id: 'study', versions: entries], paths] }
    )
    def multiqcResults = nameOutputs(MULTIQC.out.report.mix(MULTIQC.out.data), 'multiqc/')

    // A task's warnings would otherwise stay in its work directory.
    def messages = QSEA.out.messages.mix(OXBS.out.messages).map { meta, path -> [meta, path.getText('UTF-8')] }
    messages.subscribe { _meta, text ->
        text.readLines().findAll { line -> line.startsWith('Warning: ') }.each { line -> log.warn(line - 'Warning: ') }
    }

    def collected = [
        results: analysisResults.mix(multiqcResults).toList(),
        study: study.toList(),
        messages: messages.toList(),
        checksums: QSEA.out.checksums.mix(OXBS.out.checksums).toList(),
        versions: analysisVersions.mix(MULTIQC.out.versions.map { path -> readVersions(path) }).toList(),
    ]
    def run = workflow
    run.onComplete = {
        if (run.success) {
            try {
                finishRun(outdir, settings, collected.collectEntries { name, value -> [name, value.val] })
            }
            catch (Exception failure) {
                // Nextflow would log a failed handler and still exit with 0.
                def cause = failure.cause ?: failure
                log.error("The results could not be written: ${cause.message ?: cause}", failure)
                System.exit(1)
            }
        }
    }
}

def readVersions(path) {
    new org.yaml.snakeyaml.Yaml().load(path.text).values().head()
}

def finishRun(outdir, settings, collected) {
    if (workflow.stubRun) {
        return publishPlaceholders(outdir, collected.results)
    }
    def study = collected.study.head()
    def checksums = collectChecksums(collected.checksums)
    def record = buildRunRecord(settings, study, collected.versions.sum([:]))
    publishResults(outdir, collected.results + writePipelineInfo(study, collected.messages), listInputs(study, checksums), checksums, record)
    log.info("Results are in ${outdir.toUriString()}")
}
