// A workflow passes one map from stage to stage: the run's options, plus each stage's output
// files under the name of the option by which later stages take them.

// Waits for every task behind `outputs`, a channel of [meta or name, file]. With no task, the entry is [].
def gatherOutputs(run, name, outputs) {
    run.combine(outputs.toList().map { entries -> [entries] }).map { options, entries ->
        // In the order of the sheet, as in the `run` commands. An arbitrary order would also defeat -resume.
        def samples = options.sheet?.samples?.collect { sample -> sample.name } ?: []
        def getRow = { key -> key instanceof Map ? samples.indexOf(key.sample) : -1 }
        def sorted = entries.toSorted { a, b -> getRow.call(a[0]) <=> getRow.call(b[0]) ?: a[0].toString() <=> b[0].toString() }
        options + [(name): sorted.collect { _key, path -> path }]
    }
}

// Maps a channel of [meta, path] to [path in the output directory, file], expanding directories.
def nameOutputs(outputs, prefix = '') {
    outputs.flatMap { _meta, path -> listNamedFiles(path, prefix + path.name) }
}

// Maps per-sample outputs to [path in the output directory, file]. `formatName` gets the sample's file stem and the meta.
def nameSampleOutputs(outputs, run, formatName) {
    outputs.combine(run).map { meta, path, options ->
        [formatName.call(options.sheet.samples.find { sample -> sample.name == meta.sample }.id, meta).toString(), path]
    }
}

def listNamedFiles(path, name) {
    if (!path.isDirectory()) {
        return [[name, path]]
    }
    def entries = []
    path.eachFile { child -> entries.addAll(listNamedFiles(child, name + '/' + child.name)) }
    entries
}

def mixChannels(channels) {
    channels.inject { mixed, next -> mixed.mix(next) }
}
