// The two analyses, for main.nf and for other pipelines.
//
// Before 26.04, the strict parser fails on a file that has includes and is included twice. So
// PRESENT is joined to both here, and the modules and most of utils/ include nothing.
include { OXBS_STAGES } from './oxbs'
include { PRESENT } from './present'
include { QSEA_STAGES } from './qsea'

workflow QSEA {
    take:
    options // channel of one map: options of `methquant qsea run`, with _ for -

    main:
    stages = QSEA_STAGES(options)
    PRESENT(stages.run, stages.tables, stages.comparisons, '.windows.parquet')

    results = stages.results.mix(PRESENT.out.results)
    study = stages.study
    messages = stages.messages.mix(PRESENT.out.messages)
    versions = stages.versions.mix(PRESENT.out.versions)
    checksums = stages.checksums.mix(PRESENT.out.checksums)

    emit:
    results // [path in the output directory, file]
    study // the options with their defaults, and the validated `sheet`
    messages
    versions
    checksums
}

workflow OXBS {
    take:
    options // channel of one map: options of `methquant oxbs run`, with _ for -

    main:
    stages = OXBS_STAGES(options)
    PRESENT(stages.run, stages.tables, stages.comparisons, '.sites.parquet')

    results = stages.results.mix(PRESENT.out.results)
    study = stages.study
    messages = stages.messages.mix(PRESENT.out.messages)
    versions = stages.versions.mix(PRESENT.out.versions)
    checksums = stages.checksums.mix(PRESENT.out.checksums)

    emit:
    results
    study
    messages
    versions
    checksums
}
