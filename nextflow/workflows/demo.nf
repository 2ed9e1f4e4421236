// A small simulated study, for -profile test.
include { SIMULATE_OXBS } from '../modules/simulate/oxbs/main'
include { SIMULATE_QSEA } from '../modules/simulate/qsea/main'
include { buildTask } from '../utils/options'

workflow DEMO {
    take:
    analysis // 'qsea' or 'oxbs'
    options // map, which overrides the simulated study's options

    main:
    if (analysis == 'qsea') {
        SIMULATE_QSEA(channel.of(buildTask('simulate qsea', [patients: 2, genome_size: 2000000, fragments: 30000, input_fragments: 0])))
        study = SIMULATE_QSEA.out.outdir.map { _meta, directory ->
            [samples: directory / 'samples.csv', genome: directory / 'genome.fa', genes: directory / 'genes.gtf', cnv_window: 100000]
        }
    }
    else {
        SIMULATE_OXBS(channel.of(buildTask('simulate oxbs', [replicates: 2, sites: 5000])))
        study = SIMULATE_OXBS.out.outdir.map { _meta, directory -> [samples: directory / 'samples.csv', controls: directory / 'controls.bed'] }
    }

    selected = study.map { studyOptions -> [analysis, studyOptions + options] }

    emit:
    selected
}
