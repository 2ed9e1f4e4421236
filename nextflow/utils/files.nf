// Input files. Each reaches its task as a `path` input, so no shared file system is needed.

def resolvePath(name, directory) {
    if (name instanceof Path) {
        return name
    }
    def text = name.toString().replaceFirst('^~/', System.getProperty('user.home') + '/')
    def path = text.contains('://') ? file(text, glob: false) : text.startsWith('/') ? launchDir.resolve(text) : directory.resolve(text)
    // An object store takes `.` and `..` literally. On a disk, `..` may follow a symbolic link.
    path.scheme == 'file' ? path : path.normalize()
}

// Null for a regular file.
def describeMissingFile(path) {
    !path.exists() ? "${path.toUriString()} does not exist" : path.isDirectory() ? "${path.toUriString()} is not a regular file" : null
}

def resolveInputFile(name, directory, flag) {
    def path = resolvePath(name, directory)
    def problem = describeMissingFile(path)
    if (problem) {
        error("${flag}: ${problem}; paths are relative to ${directory.toUriString()}")
    }
    path
}

// Returns `options` with paths as the values of those that `declarations` marks as input files.
def resolveOptionFiles(options, declarations) {
    options.collectEntries { name, value ->
        def option = declarations[name]
        def flag = name == 'samples' ? '--input' : "--${name}"
        def resolveValue = { item -> item in option.keywords ? item : resolveInputFile(item, launchDir, flag) }
        [name, option.role != 'input' || value == null ? value : option.multiple ? value.collect(resolveValue) : resolveValue.call(value)]
    }
}

// Adds `sheet`, the output of a `check` command, with paths in place of the file names in `columns`.
def attachSheet(options, json, columns) {
    def sheet = new groovy.json.JsonSlurper().parse(json, 'UTF-8')
    def samples = sheet.samples.collect { sample ->
        // Alignments or published counts take precedence over the FASTQ files that they came from.
        def superseded = (sample.files.file_name ? ['fastq_1', 'fastq_2'] : []) + (sample.files.input_file ? ['input_fastq_1', 'input_fastq_2'] : [])
        def files = sample.files.findAll { column, names -> names && column in columns - superseded }.collectEntries { column, names ->
            [column, names.collect { name -> resolvePath(name, options.samples.parent) }]
        }
        sample + [files: files]
    }
    validateSheetFiles(options.samples, samples)
    options + [sheet: sheet + [samples: samples]]
}

def validateSheetFiles(sheet, samples) {
    def cells = samples.collectMany { sample ->
        sample.files.collectMany { column, paths -> paths.collect { path -> [sample: sample, column: column, path: path] } }
    }
    def problems = cells.findResults { cell ->
        def problem = describeMissingFile(cell.path)
        problem ? "${sheet.toUriString()}, line ${cell.sample.line}: ${problem}" : null
    }
    if (problems) {
        error("${problems.join('\n')}; paths are relative to ${sheet.parent.toUriString()}")
    }
    def firstUses = [:]
    cells.each { cell ->
        def first = firstUses.putIfAbsent(getFileIdentity(cell.path), cell)
        // One input library may serve several samples.
        if (first && !(cell.column.startsWith('input_') && first.column == cell.column && first.sample != cell.sample)) {
            error("${sheet.toUriString()}, line ${cell.sample.line}: ${cell.path.toUriString()} is also the ${first.column} of '${first.sample.name}'; give each its own file")
        }
    }
}

// Equal for all spellings of a path, and for all links to a file.
def getFileIdentity(path) {
    path.scheme == 'file' ? java.nio.file.Files.getAttribute(path, 'basic:fileKey') : path.toUriString()
}
