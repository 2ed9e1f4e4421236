// Prints the message for each mistake. One run serves all, since an engine takes seconds to start.
include { attachSheet ; resolveOptionFiles ; resolvePath } from '../../nextflow/utils/files'
include { getOptions ; validateOptions } from '../../nextflow/utils/options'
include { getSpecifiedParameters } from '../../nextflow/utils/parameters'
include { publishResults ; validateOutputDirectory } from '../../nextflow/utils/publishing'
include { attachIndexFiles } from '../../nextflow/workflows/align'

workflow {
    def bam = file('a.bam')
    [[cnvWindow: 5], [fdr: 0.2], [input: 'a', samples: 'b'], [max_memory: 16]].each { values ->
        printError { getSpecifiedParameters(values) }
    }
    [
        [samples: null], [bs_beta: bam], [published: 'maybe'], [design: true], [duplicates: 'drop'], [window: 2.5],
        [fdr: '0,05'], [fdr: -1], [fdr: 5], [genome: 'absent.fa'], [genome: launchDir],
    ].each { values ->
        printError { resolveOptionFiles(validateOptions('qsea run', [samples: bam] + values), getOptions('qsea run')) }
    }
    printError { validateOptions('pipeline', [:]) }
    def json = file('samples.json')
    [['a.bam', 'link.bam'], ['absent1.bam', 'absent2.bam']].each { first, second ->
        json.text = groovy.json.JsonOutput.toJson(
            [samples: [[name: 'A', line: 2, files: [file_name: [first]]], [name: 'B', line: 3, files: [file_name: [second]]]]]
        )
        printError { attachSheet([samples: bam], json, ['file_name']) }
    }
    [[umi_length: 8], [bwa_index: 'a.bam']].each { values ->
        printError { attachIndexFiles([sheet: [samples: [[files: [fastq_1: [bam]]]]]] + values) }
    }
    printError { publishResults(launchDir, [['a.bam', json]], [bam], [:], [:]) }
    printError { publishResults(launchDir, [['link.bam', json]], [], [:], [:]) }
    ['user_record', 'user_track', 'version_0_1'].each { name ->
        printError { validateOutputDirectory(launchDir / name, 'qsea run', [:]) }
    }
    // Only parsed: nothing is requested from this address.
    println(resolvePath('./../bam/a.bam', file('http://127.0.0.1/study/sheets')).toUriString())
}

def printError(action) {
    try {
        action.call()
    }
    catch (Exception failure) {
        println((failure.cause ?: failure).message)
    }
}
