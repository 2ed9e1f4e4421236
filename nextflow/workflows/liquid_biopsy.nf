// The stages of `methquant qsea run` that compare each sample with a panel, an atlas or a classifier.
include { QSEA_DECONVOLVE } from '../modules/qsea/deconvolve/main'
include { QSEA_FRAGMENTS } from '../modules/qsea/fragments/main'
include { QSEA_OUTLIERS } from '../modules/qsea/outliers/main'
include { QSEA_PREDICT } from '../modules/qsea/predict/main'
include { gatherOutputs ; mixChannels ; nameOutputs } from '../utils/channels'
include { buildTask } from '../utils/options'

workflow LIQUID_BIOPSY {
    take:
    run // channel of one map: see utils/channels.nf

    main:
    QSEA_OUTLIERS(run.filter { options -> options.panel != null }.map { options -> buildTask('qsea outliers', options) })
    QSEA_DECONVOLVE(
        run.filter { options -> options.reference_counts != null || options.atlas != null }.map { options -> buildTask('qsea deconvolve', options) }
    )
    QSEA_FRAGMENTS(run.filter { options -> options.short_fragments }.map { options -> buildTask('qsea fragments', options) })
    QSEA_PREDICT(
        gatherOutputs(run, 'fragment_features', QSEA_FRAGMENTS.out.output)
            .filter { options -> options.model != null }
            .map { options -> buildTask('qsea predict', options) }
    )

    stages = [QSEA_OUTLIERS.out, QSEA_DECONVOLVE.out, QSEA_FRAGMENTS.out, QSEA_PREDICT.out]
    tables = nameOutputs(QSEA_OUTLIERS.out.output.mix(QSEA_DECONVOLVE.out.output, QSEA_PREDICT.out.output))
    features = nameOutputs(QSEA_FRAGMENTS.out.output)
    messages = mixChannels(stages.collect { stage -> stage.messages })
    versions = mixChannels(stages.collect { stage -> stage.versions })
    checksums = mixChannels(stages.collect { stage -> stage.checksums })

    emit:
    tables
    features
    messages
    versions
    checksums
}
