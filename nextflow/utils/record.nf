// The audit trail: the content of run.yaml, and the sheet and the log in pipeline_info/.
include { getOptions ; wrapInList } from './options'

// The SHA-256 of the tasks' inputs and outputs, by URI. `files` are [meta, file in sha256sum format].
def collectChecksums(files) {
    files.collectMany { meta, path ->
        path.readLines('UTF-8').collect { line ->
            def name = line.drop(66)
            // An input is staged as inputs/OPTION/NAME or inputs/OPTION/POSITION/NAME.
            def parts = name.tokenize('/')
            def uri = parts[0] == 'inputs' ? meta.sources[parts[1]][parts.size() > 3 ? parts[2].toInteger() - 1 : 0] : path.resolveSibling(name).toUriString()
            [uri, line.take(64)]
        }
    }.collectEntries()
}

// The files of the options, and those of the sheet that a task has read.
def listInputs(study, checksums) {
    def sheetFiles = (study.sheet?.samples ?: []).collectMany { sample -> sample.files.values().sum([]) }
    def optionFiles = study.values().collectMany { value -> wrapInList(value) }.findAll { value -> value instanceof Path }
    optionFiles + sheetFiles.findAll { path -> checksums.containsKey(path.toUriString()) }
}

// run.yaml without `inputs` and `outputs`, which publishResults adds.
def buildRunRecord(settings, study, versions) {
    def formatValue = { value -> value instanceof Path ? value.toUriString() : value }
    def formatOptions = { names ->
        study.subMap(names).sort().collectEntries { name, value -> [name, value instanceof List ? value.collect(formatValue) : formatValue.call(value)] }
    }
    def readOptions = getOptions('reads').keySet()
    def usesImages = workflow.containerEngine || workflow.profile =~ /batch|k8s/
    def record = [
        command: workflow.commandLine,
        started: workflow.start.toInstant().truncatedTo(java.time.temporal.ChronoUnit.SECONDS).toString(),
        revision: workflow.commitId ?: getCheckoutRevision() ?: study.sheet?.revision,
        image: usesImages ? settings.image : null,
        versions: versions,
        parameters: formatOptions.call(study.keySet() - readOptions - ['sheet', 'bwa_index_files', 'host_index_files']),
    ]
    versions.bwa ? record + [reads_image: usesImages ? settings.reads_image : null, read_parameters: formatOptions.call(readOptions)] : record
}

// Nextflow knows the commit only of a pipeline that it has cloned itself.
def getCheckoutRevision() {
    if (!projectDir.resolve('.git').exists()) {
        return null
    }
    def command = ['sh', '-c', 'git -C "$0" describe --always --abbrev=40 --dirty --exclude "*"', projectDir.toString()]
    command.execute().text.trim() ?: null
}

// Returns [path in the output directory, file] for the sheet and for the tasks' joined logs.
def writePipelineInfo(study, messages) {
    def logFile = java.nio.file.Files.createTempFile('methquant', '.log')
    logFile.toFile().deleteOnExit()
    logFile.setPermissions('rw-r--r--')
    logFile.setText(messages.collect { meta, text -> "# ${meta.command}: ${meta.id}\n${text}".toString() }.sort().join(), 'UTF-8')
    [['pipeline_info/methquant.log', logFile]] + wrapInList(study.samples).collect { sheet -> ['pipeline_info/' + sheet.name, sheet] }
}
