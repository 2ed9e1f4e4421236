// Options of the commands, as assets/options.json declares them.

def getOptions(command) {
    new groovy.json.JsonSlurper().parse(moduleDir.resolve('../assets/options.json'), 'UTF-8')[command]
}

// The input of a command's module: meta, arguments, then files. Entries of `options` that the
// command does not declare are ignored, so that a task runs again only when its own options
// change. An optional output is written when its name is in `outputs`.
def buildTask(command, options, outputs = [], id = 'study') {
    // A list rather than a map, whose keys Nextflow 24.10 omits from a task's hash.
    def arguments = []
    def files = [:]
    getOptions(command).each { name, option ->
        def flag = '--' + name.replace('_', '-')
        def values = option.file_name ? (name in outputs ? [option.file_name] : []) : wrapInList(options[name])
        if (option.role == 'input') {
            files[name] = values.findAll { value -> value instanceof Path }
            values = values.findAll { value -> !(value instanceof Path) }
        }
        arguments.addAll(values.collect { value -> value == true ? flag : "${flag}=${value instanceof Path ? value.name : value}".toString() })
    }
    [buildMeta(command, id, files) + options.subMap(['sample', 'assay']), arguments] + files.values().collect { paths -> makeStageable(paths) }
}

// `files` maps a module's input names to paths. `sources` lets the run record trace a staged file to its origin.
def buildMeta(command, id, files) {
    [
        // The id goes into file names, which Nextflow's own scripts do not protect against a leading dash.
        id: id.replaceAll(/^-|[^\w+-]/, '_').take(80),
        command: command,
        sources: files.findAll { _name, paths -> paths }.collectEntries { name, paths -> [name, paths.collect { path -> path.toUriString() }] },
    ]
}

// Nextflow's staging scripts let the shell expand these characters, so a file that has one is copied.
def makeStageable(paths) {
    def metacharacters = '[$*?\\[{]'
    paths.collect { path ->
        if (path.scheme != 'file' || !(path.toRealPath().toString() + path.name =~ metacharacters).find()) {
            return path
        }
        def key = [path.toRealPath(), path.size(), path.lastModified()].join(' ').md5()
        def copy = workflow.workDir.resolve("copies/${key}/${path.name.replaceAll(metacharacters, '_')}")
        if (!copy.exists()) {
            copy.parent.mkdirs()
            path.copyTo(copy.resolveSibling('.' + UUID.randomUUID())).moveTo(copy)
        }
        copy
    }
}

def wrapInList(value) {
    value instanceof Collection ? value as List : value == null || value == false ? [] : [value]
}

// Every option of a `run` command, or of the 'pipeline' itself, validated and converted, with defaults for those not specified.
def validateOptions(command, specified) {
    def options = getOptions(command)
    specified.keySet().findAll { name -> !options.containsKey(name) }.each { name ->
        error("--${name} is not an option of ${command.tokenize()[0]}; see --help")
    }
    options.collectEntries { name, option ->
        def value = specified[name] == null ? option['default'] : specified[name]
        if (value == null && option.required) {
            error("--${name == 'samples' ? 'input' : name} is required; see --help")
        }
        if (!option.multiple) {
            return [name, value != null ? convertValue(name, option, value) : option.type == 'boolean' ? false : null]
        }
        def values = value instanceof CharSequence ? value.tokenize(';').collect { text -> text.trim() } : wrapInList(value)
        [name, values.collect { item -> convertValue(name, option, item) }]
    }
}

// Under the strict parser, every value from the command line is a string.
def convertValue(name, option, value) {
    def text = value.toString()
    def raiseError = { expected -> error("--${name} must be ${expected}, not '${text}'") }
    if (option.type == 'boolean') {
        return text.toLowerCase() in ['true', 'false'] ? text.toBoolean() : raiseError.call('true or false')
    }
    if (value instanceof Boolean || text == 'true' || value instanceof Collection) {
        error("--${name} needs one value")
    }
    if (option.role == 'input') {
        return value instanceof Path ? value : text
    }
    if (option.choices) {
        return option.choices.find { choice -> choice.equalsIgnoreCase(text) } ?: raiseError.call("one of ${option.choices.join(', ')}")
    }
    if (option.type == 'string') {
        return text
    }
    if (!(option.type == 'integer' ? text.isLong() : text.isBigDecimal())) {
        raiseError.call(option.type == 'integer' ? 'an integer' : 'a number')
    }
    def number = option.type == 'integer' ? text.toLong() : text.toDouble()
    if (option.minimum != null && number < option.minimum) {
        raiseError.call("at least ${option.minimum}")
    }
    if (option.maximum != null && number > option.maximum) {
        raiseError.call("at most ${option.maximum}")
    }
    number
}
