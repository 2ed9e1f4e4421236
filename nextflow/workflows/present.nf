// The last stages of both analyses: annotated regions, tracks and the report.
include { ANNOTATE ; ANNOTATE as ANNOTATE_SITES } from '../modules/annotate/main'
include { EXPORT } from '../modules/export/main'
include { REPORT } from '../modules/report/main'
include { gatherOutputs ; mixChannels ; nameOutputs } from '../utils/channels'
include { buildTask } from '../utils/options'

workflow PRESENT {
    take:
    run // channel of one map: see utils/channels.nf
    tables // channel of [sort key, file] to report on
    comparisons // channel of [name, file]: each NAME.regions.tsv and its tests
    testsSuffix // what follows NAME in the tests' file name

    main:
    files = comparisons.combine(run).branch { name, path, options ->
        regions: name.endsWith('.regions.tsv') && (options.genome || hasFeatures(options))
        return [name.replaceFirst(/\.regions\.tsv$/, ''), path, options]
        others: true
        return [name, path]
    }
    ANNOTATE(
        files.regions.map { stem, path, options ->
            def name = stem.tokenize('/').last()
            def task = buildTask('annotate', options + [regions: path, tests: path.resolveSibling(name + testsSuffix)], ['enrichment', 'gene_summary', 'gene_set_enrichment'], name)
            [task.head() + [stem: stem]] + task.tail()
        }
    )
    annotated = files.others.mix(
        mixChannels([ANNOTATE.out.output, ANNOTATE.out.enrichment, ANNOTATE.out.gene_summary, ANNOTATE.out.gene_set_enrichment])
            .map { meta, path -> [meta.stem + '.' + path.name, path] }
    )

    // The report reads the significant sites as they were written; they are published with annotation.
    published = annotated.combine(run).branch { name, path, options ->
        sites: name.endsWith('.significant.tsv') && options.has_positions && hasFeatures(options)
        others: true
        return [name, path]
    }
    ANNOTATE_SITES(
        published.sites.map { name, path, options ->
            def task = buildTask('annotate', options + [regions: path], [], path.name)
            [task.head() + [name: name]] + task.tail()
        }
    )

    complete = gatherOutputs(run, 'result', tables.mix(annotated))
    REPORT(
        complete.filter { options -> !options.no_report }.map { options -> buildTask('report', options, ['figures', 'multiqc', 'workbook', 'pca'] + (options.pdf_report ? ['pdf'] : [])) }
    )
    EXPORT(
        complete.filter { options -> !options.no_tracks }.map { options -> buildTask('export', options.subMap(['result', 'samples', 'genome', 'min_evidence']), ['tracks']) }
    )

    stages = [ANNOTATE.out, ANNOTATE_SITES.out, REPORT.out, EXPORT.out]
    results = published.others.mix(
        ANNOTATE_SITES.out.output.map { meta, path -> [meta.name, path] },
        nameOutputs(REPORT.out.output.mix(REPORT.out.pdf, REPORT.out.figures, REPORT.out.multiqc, REPORT.out.workbook, REPORT.out.pca)),
        nameOutputs(EXPORT.out.tracks),
    )
    messages = mixChannels(stages.collect { stage -> stage.messages })
    versions = mixChannels(stages.collect { stage -> stage.versions })
    checksums = mixChannels(stages.collect { stage -> stage.checksums })

    emit:
    results
    messages
    versions
    checksums
}

def hasFeatures(options) {
    options.genes != null || options.islands != null || options.features
}
