// What `methquant oxbs run` does up to the comparisons, with a task for each library.
include { GENOME } from '../modules/genome/main'
include { OXBS_CHECK } from '../modules/oxbs/check/main'
include { OXBS_CONVERSION } from '../modules/oxbs/conversion/main'
include { OXBS_DIFF } from '../modules/oxbs/diff/main'
include { OXBS_ESTIMATE } from '../modules/oxbs/estimate/main'
include { OXBS_IMPORT } from '../modules/oxbs/import/main'
include { gatherOutputs ; listNamedFiles ; mixChannels ; nameOutputs ; nameSampleOutputs } from '../utils/channels'
include { attachSheet ; resolveOptionFiles } from '../utils/files'
include { buildTask ; getOptions ; validateOptions ; wrapInList } from '../utils/options'

workflow OXBS_STAGES {
    take:
    specified

    main:
    run = specified.map { options -> attachIdats(resolveOptionFiles(validateOptions('oxbs run', options), getOptions('oxbs run'))) }.branch { options ->
        sheetless: hasArrays(options) && options.samples == null && !options.contrast
        others: true
    }
    OXBS_CHECK(run.others.map { options -> buildTask('oxbs check', options + [arrays: hasArrays(options)]) })
    study = run.others.combine(OXBS_CHECK.out.output)
        .map { options, _meta, json -> attachSheet(options, json, hasArrays(options) ? [] : getOptions('assays')) }
        .mix(run.sheetless)

    GENOME(study.filter { options -> options.genome != null }.map { options -> buildTask('genome', options) })
    run = gatherOutputs(study, 'genome', GENOME.out.output)

    OXBS_IMPORT(run.flatMap { options -> hasArrays(options) ? [buildTask('oxbs import', options + [genome: null])] : buildImportTasks(options) })
    run = gatherOutputs(run, 'calls', OXBS_IMPORT.out.output)

    OXBS_CONVERSION(run.filter { options -> options.controls != null && !hasArrays(options) }.map { options -> buildTask('oxbs conversion', options) })
    OXBS_ESTIMATE(run.map { options -> buildTask('oxbs estimate', dropArrayOptions(options), ['table', 'summary', 'detection']) })
    run = gatherOutputs(run, 'levels', OXBS_ESTIMATE.out.output).map { options -> options + [has_positions: !hasArrays(options) || options.manifest != null] }

    OXBS_DIFF(run.filter { options -> options.samples != null }.map { options -> buildTask('oxbs diff', options) })

    stages = [OXBS_CHECK.out, GENOME.out, OXBS_IMPORT.out, OXBS_CONVERSION.out, OXBS_ESTIMATE.out, OXBS_DIFF.out]
    tables = nameOutputs(OXBS_CONVERSION.out.output.mix(OXBS_ESTIMATE.out.output))
    results = tables.mix(
        nameOutputs(OXBS_ESTIMATE.out.table.mix(OXBS_ESTIMATE.out.summary, OXBS_ESTIMATE.out.detection)),
        nameSampleOutputs(OXBS_IMPORT.out.output.filter { meta, _path -> meta.sample != null }, study) { stem, meta -> "calls/${stem}.${meta.assay}.calls.parquet" },
    )
    comparisons = nameOutputs(OXBS_DIFF.out.output)
    messages = mixChannels(stages.collect { stage -> stage.messages })
    versions = mixChannels(stages.collect { stage -> stage.versions })
    checksums = mixChannels(stages.collect { stage -> stage.checksums })

    emit:
    results
    tables
    comparisons
    run
    study
    messages
    versions
    checksums
}

// The tasks do not get the sheet, so that a new row does not invalidate the other samples' tasks.
def buildImportTasks(options) {
    options.sheet.samples.collectMany { sample ->
        sample.files.collect { assay, paths ->
            def library = [sample: sample.name, assay: assay, calls: paths, samples: null]
            buildTask('oxbs import', dropArrayOptions(options) + library, [], sample.name + '_' + assay)
        }
    }
}

def hasArrays(options) {
    getOptions('arrays').any { name, option -> option.role == 'input' && name != 'manifest' && wrapInList(options[name]) }
}

def dropArrayOptions(options) {
    options.subMap(options.keySet() - getOptions('arrays').keySet())
}

// An Illumina sheet implies the IDAT files in and below its directory, which must be staged too.
def attachIdats(options) {
    if (options.idat || options.idat_sheet == null) {
        return options
    }
    def paths = listNamedFiles(options.idat_sheet.parent, '').collect { _name, path -> path }
    options + [idat: paths.findAll { path -> path.name ==~ /(?i).*\.idat(\.gz)?/ && !path.toUriString().startsWith(workflow.workDir.toUriString() + '/') }.sort()]
}
