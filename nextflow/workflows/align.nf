// From the FASTQ files of a sheet to one BAM file per library, with duplicates marked.
include { BWA_HOST_FILTER } from '../modules/bwa/host_filter/main'
include { BWA_INDEX ; BWA_INDEX as BWA_INDEX_HOST } from '../modules/bwa/index/main'
include { BWA_MEM } from '../modules/bwa/mem/main'
include { FASTP } from '../modules/fastp/main'
include { SAMTOOLS_MARKDUP } from '../modules/samtools/markdup/main'
include { listNamedFiles ; mixChannels ; nameOutputs } from '../utils/channels'
include { resolvePath } from '../utils/files'
include { buildMeta ; makeStageable } from '../utils/options'

workflow ALIGN {
    take:
    study // channel of one map: the options and the validated sheet
    columns // channel of one list: 'file_name', and 'input_file' if input libraries are needed

    main:
    libraries = study.combine(columns.map { names -> [names] }).flatMap { options, names -> listFastqLibraries(options, names) }
    run = libraries.take(1).combine(study).map { _library, options -> options }

    BWA_INDEX(run.filter { options -> !options.bwa_index_files }.map { options -> buildIndexTask('genome', options.genome) })
    BWA_INDEX_HOST(
        run.filter { options -> options.host_genome != null && !options.host_index_files }.map { options -> buildIndexTask('host', options.host_genome) }
    )
    genomeIndex = selectIndex(run, 'bwa_index_files', BWA_INDEX.out.index)
    hostIndex = selectIndex(run, 'host_index_files', BWA_INDEX_HOST.out.index)

    FASTP(libraries.combine(run).flatMap { library, options -> buildTrimTasks(library, options) })
    BWA_HOST_FILTER(
        FASTP.out.reads.combine(hostIndex).map { meta, reads, index -> [meta + [command: 'bwa mem (host)'], reads, index] }
    )
    unfiltered = FASTP.out.reads.combine(run)
        .filter { _meta, _reads, options -> options.host_genome == null && !options.host_index_files }
        .map { meta, reads, _options -> [meta, reads] }
    BWA_MEM(unfiltered.mix(BWA_HOST_FILTER.out.reads).combine(genomeIndex).map { meta, reads, index -> [meta + [command: 'bwa mem'], reads, index] })

    SAMTOOLS_MARKDUP(
        BWA_MEM.out.bam.map { meta, bam -> [groupKey(meta.library, meta.lane_count), bam] }
            .groupTuple()
            .combine(run)
            .map { library, bams, options -> [buildMeta('samtools markdup', library.toString(), [:]), options.umi_location != null, bams.sort { bam -> bam.name }] }
    )
    alignments = libraries.map { library -> [library.id, library] }
        .join(SAMTOOLS_MARKDUP.out.bam.map { meta, bam -> [meta.id, bam] })
        .flatMap { _id, library, bam -> library.samples.collect { sample -> [library.column, sample, [bam]] } }

    intermediates = nameOutputs(SAMTOOLS_MARKDUP.out.bam.mix(SAMTOOLS_MARKDUP.out.bai), 'alignments/')
        .mix(BWA_INDEX.out.index.mix(BWA_INDEX_HOST.out.index).flatMap { meta, path -> listNamedFiles(path, meta.id + '_index') })
    results = intermediates.combine(run)
        .filter { name, _path, options -> name.startsWith('alignments/') ? options.save_alignments : options.save_index }
        .map { name, path, _options -> [name, path] }
        .mix(nameOutputs(mixChannels([FASTP.out.json, BWA_HOST_FILTER.out.counts, SAMTOOLS_MARKDUP.out.metrics, SAMTOOLS_MARKDUP.out.stats]), 'read_qc/'))

    stages = [BWA_INDEX.out, BWA_INDEX_HOST.out, FASTP.out, BWA_HOST_FILTER.out, BWA_MEM.out, SAMTOOLS_MARKDUP.out]
    messages = mixChannels(stages.collect { stage -> stage.messages })
    versions = mixChannels(stages.collect { stage -> stage.versions })
    checksums = mixChannels([BWA_INDEX.out.checksums, BWA_INDEX_HOST.out.checksums, FASTP.out.checksums, SAMTOOLS_MARKDUP.out.checksums])

    emit:
    alignments // [column, sample, [BAM file]]
    results
    messages
    versions
    checksums
}

// Validates the options for FASTQ files, and adds the files of the indexes that they specify.
def attachIndexFiles(options) {
    if (!options.sheet.samples.any { sample -> sample.files.fastq_1 || sample.files.input_fastq_1 }) {
        ['host_genome', 'host_index', 'umi_location'].findAll { name -> options[name] != null }.each { name ->
            log.warn("--${name} has no effect, because ${options.samples.toUriString()} names no FASTQ files")
        }
        return options
    }
    def isInline = options.umi_location in ['read1', 'read2', 'per_read']
    if (isInline != (options.umi_length != null) || (options.umi_skip && !isInline)) {
        error('--umi_length and --umi_skip go with --umi_location read1, read2 or per_read, which need --umi_length')
    }
    options + ['bwa_index', 'host_index'].findAll { name -> options[name] != null }.collectEntries { name -> [name + '_files', listIndexFiles(name, options[name])] }
}

// `value` is the prefix that `bwa index` wrote to, or a directory with one index.
def listIndexFiles(name, value) {
    def path = resolvePath(value, launchDir)
    def paths = path.exists() && path.isDirectory() ? listNamedFiles(path, '').collect { _name, child -> child } : [path.resolveSibling(path.name + '.bwt')]
    def files = paths.findAll { child -> child.name.endsWith('.bwt') }.collectMany { bwt ->
        ['amb', 'ann', 'bwt', 'pac', 'sa', 'alt'].collect { suffix -> bwt.resolveSibling(bwt.name.replaceFirst(/bwt$/, suffix)) }
    }.findAll { child -> child.exists() }
    if (files.count { child -> !child.name.endsWith('.alt') } != 5) {
        error("--${name}: ${path.toUriString()} must be the prefix or the directory of one bwa index, with its .amb, .ann, .bwt, .pac and .sa files")
    }
    files
}

// A channel of [[files]]: the index that the options specify, or the one that was built.
def selectIndex(run, name, built) {
    run.filter { options -> options[name] != null }
        .map { options -> [makeStageable(options[name])] }
        .mix(built.map { _meta, directory -> [listNamedFiles(directory, '').collect { _name, path -> path }.sort()] })
}

// An input library that several samples share is aligned once.
def listFastqLibraries(options, columns) {
    def libraries = columns.collectMany { column ->
        def prefix = column == 'input_file' ? 'input_' : ''
        options.sheet.samples.findAll { sample -> sample.files[prefix + 'fastq_1'] }
            .groupBy { sample -> [sample.files[prefix + 'fastq_1'], sample.files[prefix + 'fastq_2']].findAll().transpose() }
            .collect { lanes, samples -> [id: buildMeta('', samples.head().id + (prefix ? '_input' : ''), [:]).id, column: column, samples: samples, lanes: lanes] }
    }
    // Different names can reduce to one id.
    def counts = libraries.countBy { library -> library.id }
    libraries.withIndex().collect { library, index -> counts[library.id] > 1 ? library + [id: "${index + 1}_${library.id}".toString().take(80)] : library }
}

def buildIndexTask(id, fasta) {
    [buildMeta('bwa index', id, [fasta: [fasta]]), makeStageable([fasta])]
}

def buildTrimTasks(library, options) {
    def arguments = options.umi_length ? ['--umi', "--umi_loc=${options.umi_location}", "--umi_len=${options.umi_length}", "--umi_skip=${options.umi_skip}"] : []
    library.lanes.withIndex().collect { reads, index ->
        def lane = [id: "${library.id}_L${index + 1}".toString(), library: library.id, lane_count: library.lanes.size()]
        [buildMeta('fastp', '', [reads: reads]) + lane, arguments.collect { argument -> argument.toString() }, makeStageable(reads)]
    }
}
