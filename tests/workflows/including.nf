// Someone else's pipeline, which has none of our configuration.
include { OXBS } from '../../nextflow/workflows/main'

workflow {
    def matrices = ['bs_beta', 'oxbs_beta', 'bs_total', 'oxbs_total'].collectEntries { name -> [name, file(name)] }
    OXBS(channel.of(matrices + [no_report: true]))
    OXBS.out.results.subscribe { name, path -> path.copyTo(launchDir / name) }
}
