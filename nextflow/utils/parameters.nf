// The command line: help, validation, and the analysis that the parameters imply.
include { getOptions } from './options'

def readParameterGroups() {
    new groovy.json.JsonSlurper().parse(moduleDir.resolve('../../nextflow_schema.json'), 'UTF-8')['$defs'].values()
}

def formatHelp() {
    def sections = readParameterGroups().collect { group ->
        def rows = group['properties'].collect { name, property ->
            def metavar = property.type == 'boolean' ? '' : ' ' + (property['enum']?.join('|') ?: (property.format ? 'FILE' : property.type?.toUpperCase()))
            def defaultNote = property['default'] in [null, false] ? '' : " [default: ${property['default']}]"
            "  --${name}${metavar}\n      ${property.description}${defaultNote}"
        }
        "${group.title}:\n${rows.join('\n')}"
    }
    (['nextflow run methquant -profile docker --input samples.csv [--genome genome.fa] --outdir results'] + sections).join('\n\n')
}

// The parameters that differ from their defaults.
def getSpecifiedParameters(parameters) {
    def schema = readParameterGroups().collectEntries { group -> group['properties'] }
    def values = parameters.containsKey('record_sha256') ? expandRunRecord(parameters, schema) : parameters
    // Institutions' shared profiles set parameters of their own.
    def names = values.keySet().findAll { name -> !(name ==~ /(config_profile|igenomes)_.*/) }
    names.findAll { name -> !schema.containsKey(name) }.each { name ->
        def matches = schema.keySet().toList().closest(name.replaceAll(/([A-Z])/, '_$1').replace('-', '_').toLowerCase())
        error("there is no parameter --${name}; ${matches ? "did you mean --${matches.head()}?" : 'see --help'}")
    }
    // Nextflow would silently keep the last value.
    names.findAll { name -> workflow.commandLine.tokenize().count('--' + name) > 1 }.each { name ->
        error("--${name} is given twice; give it once, with ';' between several values")
    }
    def specified = values.subMap(names).findAll { name, value -> value != null && value != [] && value.toString() != schema[name]['default'].toString() }
    if (specified.input != null && specified.samples != null) {
        error('--input and --samples are synonyms; give one')
    }
    // Nextflow would read a bare number as bytes or milliseconds.
    [max_memory: '16.GB', max_time: '12.h'].findAll { name, _example -> specified[name].toString().isNumber() }.each { name, example ->
        error("--${name} needs a unit, as in ${example}")
    }
    specified.collectEntries { name, value -> [name == 'input' ? 'samples' : name, restoreTypedNumber(name, value)] }
}

// For `-params-file run.yaml`: the recorded parameters, overridden by those on the command line.
def expandRunRecord(parameters, schema) {
    def overridden = workflow.commandLine.tokenize().findAll { token -> token.startsWith('--') }.collect { token -> token.drop(2).split('=')[0] }
    def recorded = parameters['parameters'] + (parameters.containsKey('read_parameters') ? parameters['read_parameters'] : [:])
    def replaced = overridden + ('input' in overridden ? ['samples'] : [])
    parameters.subMap(schema.keySet() + overridden) + recorded.subMap(recorded.keySet() - replaced)
}

// Nextflow converts a sample named 001, or a directory named 2024.10, to a number.
def restoreTypedNumber(name, value) {
    def match = workflow.commandLine =~ ('--' + name + '[ =]([-\\d.]+)( |$)')
    value instanceof Number && match.find() ? match.group(1) : value
}

// The parameters that are options of either analysis.
def selectRunOptions(parameters) {
    parameters.subMap(getOptions('qsea run').keySet() + getOptions('oxbs run').keySet())
}

// The only analysis that takes one of the specified input files; otherwise null.
def inferAnalysis(parameters) {
    def qsea = getOptions('qsea run')
    def oxbs = getOptions('oxbs run')
    def hasExclusiveInput = { options, others -> parameters.keySet().any { name -> options[name]?.role == 'input' && !others.containsKey(name) } }
    hasExclusiveInput.call(qsea, oxbs) ? 'qsea' : hasExclusiveInput.call(oxbs, qsea) ? 'oxbs' : null
}
