// The output directory, under the rules of the `run` commands (cli/framework/output_directory.py):
// only files that run.yaml lists with their current checksum are replaced or deleted, and run.yaml
// is written last. publishDir would overwrite a user's files and keep stale results.

// Fails before any task if a result of `command` would replace a file that is not ours.
def validateOutputDirectory(outdir, command, options) {
    def patterns = new groovy.json.JsonSlurper().parse(moduleDir.resolve('../assets/result_patterns.json'), 'UTF-8')[command]
    def names = patterns.findAll { pattern -> (!pattern.requires || options[pattern.requires]) && !(pattern.unless && options[pattern.unless]) }
        .collectMany { pattern -> findMatchingNames(outdir, pattern.glob) }
    def inputs = options.values().collectMany { value -> value instanceof List ? value : [value] }.findAll { value -> value instanceof Path }
    validateReplaceable(outdir, names, readRecordedFiles(outdir), inputs.collect { path -> getAddress(path) }.toSet())
}

def findMatchingNames(outdir, glob) {
    if (!glob.contains('*')) {
        return [glob]
    }
    def (directory, pattern) = glob.tokenize('/')
    def names = []
    if (outdir.resolve(directory + '/').exists() && outdir.resolve(directory + '/').isDirectory()) {
        outdir.resolve(directory + '/').eachFile { path -> names.add(path.name) }
    }
    names.findAll { name -> name ==~ pattern.replace('.', '\\.').replace('*', '.*') }.collect { name -> directory + '/' + name }
}

// `results` are [path in `outdir`, file]; `checksums` has those that the tasks computed, by URI.
def publishResults(outdir, results, inputs, checksums, record) {
    def describe = { path -> [bytes: path.size(), sha256: checksums[path.toUriString()] ?: computeSha256(path)] }
    def inputEntries = mapInParallel(inputs) { path -> [path: getAddress(path)] + describe.call(path) }.unique { entry -> entry.path }
    def inputAddresses = inputEntries.collect { entry -> entry.path }.toSet()
    def sources = results.collectEntries()
    def entries = mapInParallel(results) { result -> [path: result[0]] + describe.call(result[1]) }
    runLocked(outdir.resolve('.methquant/nextflow.lock')) {
        def currentNames = listNames(selectUnchanged(outdir, entries))
        def changedNames = listNames(entries) - currentNames
        def previous = validateReplaceable(outdir, changedNames, readRecordedFiles(outdir), inputAddresses)
        // A result that has served as an input may be the only copy of its data.
        def reusedNames = listNames((previous + entries).findAll { entry -> entry.reused || getAddress(outdir.resolve(entry.path)) in inputAddresses }) - changedNames
        def retained = previous.findAll { entry -> entry.path in reusedNames && !sources.containsKey(entry.path) }.unique { entry -> entry.path }
        def outputs = (entries + retained).collect { entry -> entry.path in reusedNames ? entry + [reused: true] : entry }

        writeRecord(getJournal(outdir), [outputs: previous + outputs])
        outdir.resolve('run.yaml').delete()
        mapInParallel(listNames(previous) - reusedNames - currentNames - 'run.yaml') { name -> deleteResult(outdir, name) }
        mapInParallel(changedNames) { name -> writeAtomically(outdir.resolve(name)) { path -> sources[name].copyTo(path) } }
        writeRecord(outdir.resolve('run.yaml'), record + [inputs: inputEntries.sort { entry -> entry.path }, outputs: outputs.sort { entry -> entry.path }])
        getJournal(outdir).delete()
        outdir.resolve('.methquant/results.json').delete()
    }
}

// The empty files of a stub run. They replace nothing, and no run.yaml marks them as complete.
def publishPlaceholders(outdir, results) {
    if (selectExisting(outdir, results.collect { result -> result[0] } + 'run.yaml')) {
        return log.info("The stub run succeeded; ${outdir.toUriString()} already has results, which are unchanged")
    }
    def entries = results.collect { name, path -> [path: name, bytes: path.size(), sha256: computeSha256(path)] }
    writeRecord(getJournal(outdir), [outputs: readRecordedFiles(outdir) + entries])
    // Stubs write optional outputs too, so two of them can give the same name.
    mapInParallel(results.unique(false) { result -> result[0].toString() }) { result -> writeAtomically(outdir.resolve(result[0])) { path -> result[1].copyTo(path) } }
    log.info("The stub run succeeded; its empty files are in ${outdir.toUriString()}")
}

// Fails if writing `names`, or deleting the `recorded` files, would destroy data. Returns the recorded files that exist.
def validateReplaceable(outdir, names, recorded, inputAddresses) {
    def existing = selectExisting(outdir, names)
    existing.findAll { name -> getAddress(outdir.resolve(name)) in inputAddresses }.each { name ->
        error("${outdir.resolve(name).toUriString()} is an input and would be overwritten; choose another --outdir")
    }
    def unchanged = selectUnchanged(outdir, recorded)
    def conflicts = (selectExisting(outdir, ['run.yaml'] + listNames(recorded)) + existing).unique() - listNames(unchanged)
    def directories = names.findAll { name -> name.contains('/') }.collect { name -> name.tokenize('/').head() }.unique()
    conflicts.addAll(directories.findAll { name -> outdir.scheme == 'file' && outdir.resolve(name).isFile() })
    if (conflicts) {
        // Without a valid record every earlier result conflicts, and the record is the cause.
        def paths = ('run.yaml' in conflicts ? ['run.yaml'] : conflicts).collect { name -> outdir.resolve(name).toUriString() }.join(', ')
        error("${paths} would be replaced, but methquant did not write it or it has been changed; move it, or choose another --outdir")
    }
    unchanged
}

def listNames(entries) {
    entries.collect { entry -> entry.path }.toSet().sort()
}

def selectExisting(outdir, names) {
    mapInParallel(names) { name -> outdir.resolve(name).exists() || (outdir.scheme == 'file' && outdir.resolve(name).isLink()) ? name : null }.findAll()
}

// The `entries` whose file in `outdir` has their size and checksum.
def selectUnchanged(outdir, entries) {
    mapInParallel(entries) { entry ->
        def path = outdir.resolve(entry.path)
        path.exists() && !path.isDirectory() && path.size() == entry.bytes && computeSha256(path) == entry.sha256 ? entry : null
    }.findAll()
}

// Lists the files of an interrupted publication or a stub run, while there is no run.yaml.
def getJournal(outdir) {
    outdir.resolve('.methquant/journal.yaml')
}

def readRecordedFiles(outdir) {
    def record = readRecord(outdir.resolve('run.yaml'))
    def entries = record ? record.outputs + [describeFile(outdir, 'run.yaml')] : listVersion01Files(outdir)
    entries + (readRecord(getJournal(outdir))?.outputs ?: [])
}

// Version 0.1 listed only the names of its results, so their modification times decide.
def listVersion01Files(outdir) {
    def manifest = outdir.resolve('.methquant/results.json')
    if (!manifest.exists()) {
        return []
    }
    def isUnmodified = { name -> outdir.resolve(name).lastModified() <= manifest.lastModified() + (name == 'run.yaml' ? 2000 : 0) }
    selectExisting(outdir, new groovy.json.JsonSlurper().parse(manifest, 'UTF-8') + 'run.yaml').collect { name ->
        isUnmodified.call(name) ? describeFile(outdir, name) : [path: name]
    }
}

def describeFile(outdir, name) {
    [path: name, bytes: outdir.resolve(name).size(), sha256: computeSha256(outdir.resolve(name))]
}

// Null unless the file ends with the checksum of its own content.
def readRecord(path) {
    def text = path.exists() && !path.isDirectory() ? path.getText('UTF-8') : ''
    def content = text.take(text.lastIndexOf('record_sha256: '))
    if (text != appendChecksum(content)) {
        return null
    }
    def limits = new org.yaml.snakeyaml.LoaderOptions()
    limits.setCodePointLimit(Integer.MAX_VALUE)
    new org.yaml.snakeyaml.Yaml(limits).load(content)
}

def writeRecord(target, record) {
    // The copy through JSON has no shared objects, which YAML would write as aliases.
    def tree = new groovy.json.JsonSlurper().parseText(groovy.json.JsonOutput.toJson(record))
    writeAtomically(target) { path -> path.setText(appendChecksum(new org.yaml.snakeyaml.Yaml().dumpAsMap(tree)), 'UTF-8') }
}

def appendChecksum(text) {
    def digest = java.security.MessageDigest.getInstance('SHA-256').digest(text.getBytes('UTF-8'))
    "${text}record_sha256: ${digest.encodeHex()}\n".toString()
}

def computeSha256(path) {
    def digest = java.security.MessageDigest.getInstance('SHA-256')
    path.eachByte(1048576) { buffer, length -> digest.update(buffer, 0, length) }
    digest.digest().encodeHex().toString()
}

def getAddress(path) {
    path.scheme == 'file' && path.exists() ? path.toRealPath().toString() : path.toUriString()
}

// Deletes its directory too, once that is empty.
def deleteResult(outdir, name) {
    def path = outdir.resolve(name)
    path.delete()
    if (path.scheme == 'file' && path.parent != outdir && !path.parent.isLink()) {
        path.parent.toFile().delete()
    }
}

// An object in a bucket appears atomically by itself.
def writeAtomically(target, write) {
    if (target.scheme != 'file') {
        return write.call(target)
    }
    java.nio.file.Files.createDirectories(target.parent)
    def temporary = target.resolveSibling('.partial-' + target.name.md5())
    try {
        write.call(temporary)
        java.nio.file.Files.move(temporary, target, java.nio.file.StandardCopyOption.ATOMIC_MOVE)
    }
    catch (IOException failure) {
        temporary.delete()
        throw failure
    }
}

// Each request to an object store has a latency, so many are kept in flight.
def mapInParallel(items, action) {
    def pool = java.util.concurrent.Executors.newFixedThreadPool(16)
    def futures = pool.invokeAll(items.collect { item -> action.curry([item].toArray()) })
    pool.shutdown()
    futures.collect { future -> future.get() }
}

// Serializes two pipelines that finish in one directory. Buckets and some cluster file systems have no locks.
def runLocked(lockFile, action) {
    if (lockFile.scheme != 'file') {
        return action.call()
    }
    lockFile.parent.mkdirs()
    new FileOutputStream(lockFile.toFile()).withCloseable { stream ->
        try {
            stream.channel.lock()
        }
        catch (IOException failure) {
            log.debug("Publishing without a lock on ${lockFile}: ${failure.message}")
        }
        action.call()
    }
}
