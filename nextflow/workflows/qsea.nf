// What `methquant qsea run` does up to the comparisons, with a task for each library.
include { COMPARE } from '../modules/compare/main'
include { GENOME } from '../modules/genome/main'
include { OXBS_IMPORT } from '../modules/oxbs/import/main'
include { QSEA_BLOCKS } from '../modules/qsea/blocks/main'
include { QSEA_CALIBRATE } from '../modules/qsea/calibrate/main'
include { QSEA_CHECK } from '../modules/qsea/check/main'
include { QSEA_CNV } from '../modules/qsea/cnv/main'
include { QSEA_COUNT ; QSEA_COUNT as QSEA_COUNT_INPUT } from '../modules/qsea/count/main'
include { QSEA_DMR } from '../modules/qsea/dmr/main'
include { QSEA_METHYLATION } from '../modules/qsea/methylation/main'
include { QSEA_NORMALIZE } from '../modules/qsea/normalize/main'
include { gatherOutputs ; mixChannels ; nameOutputs ; nameSampleOutputs } from '../utils/channels'
include { attachSheet ; resolveOptionFiles } from '../utils/files'
include { buildTask ; getOptions ; validateOptions } from '../utils/options'
include { ALIGN ; attachIndexFiles } from './align'
include { LIQUID_BIOPSY } from './liquid_biopsy'

workflow QSEA_STAGES {
    take:
    specified

    main:
    run = specified.map { options -> resolveOptionFiles(validateOptions('qsea run', options), getOptions('qsea run')) }
    QSEA_CHECK(run.map { options -> buildTask('qsea check', options) })
    study = run.combine(QSEA_CHECK.out.output).map { options, _meta, json ->
        def readColumns = ['file_name', 'input_file', 'fastq_1', 'fastq_2', 'input_fastq_1', 'input_fastq_2']
        attachIndexFiles(attachSheet(options, json, (options.counts == null ? readColumns : []) + 'bisulfite_file'))
    }

    GENOME(study.filter { options -> options.genome != null }.map { options -> buildTask('genome', options) })
    run = gatherOutputs(study, 'genome', GENOME.out.output)

    ALIGN(study, study.map { options -> listLibraryColumns(options) })
    countTasks = study.flatMap { options -> listAlignedLibraries(options) }
        .mix(ALIGN.out.alignments)
        .combine(run)
        .branch { column, sample, alignments, options ->
            enriched: column == 'file_name'
            return buildCountTask(options, sample, alignments)
            input: true
            return buildCountTask(options, sample, alignments)
        }
    QSEA_COUNT(countTasks.enriched)
    QSEA_COUNT_INPUT(countTasks.input)
    OXBS_IMPORT(run.flatMap { options -> buildBisulfiteTasks(options) })
    run = gatherOutputs(run, 'library', QSEA_COUNT.out.output)
    run = gatherOutputs(run, 'input_library', QSEA_COUNT_INPUT.out.output)

    QSEA_CNV(
        run.filter { options -> !usesPanelBaseline(options) && (options.library || options.cnv instanceof Path) }
            .map { options -> buildTask('qsea cnv', options) }
    )
    run = gatherOutputs(run, 'cnv_calls', QSEA_CNV.out.output)

    QSEA_NORMALIZE(
        run.map { options -> buildTask('qsea normalize', options + [cnv: options.cnv_calls ?: options.cnv], usesPanelBaseline(options) ? ['cnv_output'] : []) }
    )
    run = gatherOutputs(run, 'counts', QSEA_NORMALIZE.out.output)

    run = gatherOutputs(run, 'bisulfite', OXBS_IMPORT.out.output)
    QSEA_CALIBRATE(run.map { options -> buildTask('qsea calibrate', options, ['libraries']) })
    run = gatherOutputs(run, 'profiles', QSEA_CALIBRATE.out.output)

    QSEA_METHYLATION(
        run.filter { options -> !options.chip }.map { options -> buildTask('qsea methylation', options, options.per_cpg ? ['cpg_output'] : []) }
    )
    withLevels = gatherOutputs(run, 'methylation', QSEA_METHYLATION.out.output).filter { options -> options.methylation }
    COMPARE(withLevels.filter { options -> options.bisulfite || options.expression != null }.map { options -> buildTask('compare', options) })
    LIQUID_BIOPSY(withLevels)
    QSEA_DMR(run.map { options -> buildTask('qsea dmr', options) })
    QSEA_BLOCKS(run.filter { options -> !options.chip }.map { options -> buildTask('qsea blocks', options) })

    stages = [
        QSEA_CHECK.out, GENOME.out, ALIGN.out, QSEA_COUNT.out, QSEA_COUNT_INPUT.out, OXBS_IMPORT.out, QSEA_CNV.out,
        QSEA_NORMALIZE.out, QSEA_CALIBRATE.out, QSEA_METHYLATION.out, COMPARE.out, LIQUID_BIOPSY.out, QSEA_DMR.out, QSEA_BLOCKS.out,
    ]
    cohortTables = mixChannels(
        [
            nameOutputs(QSEA_CNV.out.output.mix(QSEA_NORMALIZE.out.cnv_output, QSEA_NORMALIZE.out.output)),
            nameOutputs(QSEA_CALIBRATE.out.output.mix(QSEA_METHYLATION.out.output, COMPARE.out.output)),
            nameOutputs(QSEA_BLOCKS.out.output).map { _name, path -> ['dmr/' + path.name, path] },
            LIQUID_BIOPSY.out.tables,
        ]
    )
    results = cohortTables.mix(
        nameOutputs(QSEA_CALIBRATE.out.libraries.mix(QSEA_METHYLATION.out.cpg_output)),
        nameSampleOutputs(QSEA_COUNT.out.output, study) { stem, _meta -> "libraries/${stem}.library.parquet" },
        nameSampleOutputs(QSEA_COUNT_INPUT.out.output, study) { stem, _meta -> "libraries/${stem}.input_library.parquet" },
        nameSampleOutputs(OXBS_IMPORT.out.output, study) { stem, _meta -> "calls/${stem}.bs.calls.parquet" },
        ALIGN.out.results,
        LIQUID_BIOPSY.out.features,
    )
    tables = cohortTables.mix(QSEA_COUNT.out.output)
    comparisons = nameOutputs(QSEA_DMR.out.output)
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

// With a panel, `qsea normalize` calls copy number against it.
def usesPanelBaseline(options) {
    options.panel != null && options.cnv == null
}

// Input libraries serve only copy number and sequence preference.
def listLibraryColumns(options) {
    ['file_name'] + (options.cnv == null || options.sequence_preference ? ['input_file'] : [])
}

// Returns [column, sample, files] for each library that the sheet gives as alignments or counts.
def listAlignedLibraries(options) {
    options.sheet.samples.collectMany { sample ->
        sample.files.subMap(listLibraryColumns(options)).collect { column, paths -> [column, sample, paths] }
    }
}

def buildCountTask(options, sample, alignments) {
    def library = [sample: sample.name, alignments: alignments, fragment_length: sample.fragment_length ?: options.fragment_length]
    buildTask('qsea count', options + library, [], sample.name)
}

def buildBisulfiteTasks(options) {
    options.sheet.samples.findAll { sample -> sample.files.bisulfite_file }.collect { sample ->
        buildTask('oxbs import', [sample: sample.name, assay: 'bs', calls: sample.files.bisulfite_file, genome: options.genome], [], sample.name)
    }
}
