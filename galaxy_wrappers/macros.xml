<macros>
    <token name="@TOOL_VERSION@">0.2.0</token>
    <token name="@VERSION_SUFFIX@">0</token>
    <token name="@PROFILE@">26.0</token>

    <xml name="requirements">
        <edam_topics>
            <edam_topic>topic_3173</edam_topic>
        </edam_topics>
        <edam_operations>
            <edam_operation>operation_3204</edam_operation>
        </edam_operations>
        <requirements>
            <requirement type="package" version="@TOOL_VERSION@">methquant</requirement>
            <container type="docker">localhost/methquant:@TOOL_VERSION@</container>
        </requirements>
        <required_files>
            <include path="scripts" type="prefix"/>
        </required_files>
        <stdio>
            <!-- Galaxy would put "Exit code 65" above our message, so that code, which run_job.py
                 gives only together with a message, is left to the expression. -->
            <exit_code range=":-1"/>
            <exit_code range="1:64"/>
            <exit_code range="66:"/>
            <regex match="(?m)^Error: (.*)" source="stderr" level="fatal" description="\1"/>
            <regex match="(?m)^[\w.]*MemoryError" source="stderr" level="fatal_oom" description="Out of memory"/>
        </stdio>
        <version_command><![CDATA[methquant --version]]></version_command>
    </xml>

    <!-- A tool puts its options into $form, and data sets that make up a sample sheet into $sheet.
         They go to scripts/run_job.py as JSON, so nothing that a user typed reaches the shell.

         Every data field is optional="true": otherwise Galaxy preselects the newest data set that it
         can convert, such as a GTF file as the sample table. run_job.py checks the required ones:
         those that the command requires, and those that are true in $required. -->
    <token name="@METHQUANT@"><![CDATA[PYTHONUTF8=1 python '$__tool_directory__/scripts/run_job.py' '$job' methquant]]></token>
    <token name="@THREADS@"><![CDATA[--threads "\${GALAXY_SLOTS:-1}"]]></token>
    <token name="@INIT_JOB@"><![CDATA[
#import json
#set $form = {}
#set $sheet = {}
#set $required = {}
    ]]></token>
    <token name="@WRITE_JOB@"><![CDATA[
#def serialize(field)
    #if 'input' in vars(field)
        #return field.value
    #elif not field
        #return None
    #elif field.is_collection
        #return list(field)
    #elif field.unsanitized.blurb == 'skipped'
        ## The output of a workflow step that had nothing to do.
        #return None
    #end if
    ## Galaxy rewrites the name of a lone data set, but not an element's identifier.
    #set $history_name = field.element_identifier if type(field.element_identifier) is str else field.unsanitized.name
    #set $groups = [tag.user_value for tag in field.unsanitized.tags if tag.user_tname == 'group' and tag.user_value]
    #return {'path': str(field), 'name': history_name, 'groups': groups}
#end def
#set $build = str($getVar('reference.server_genome.fields.dbkey', $dbkey))
#echo json.dumps({'form': form, 'sheet': sheet, 'required': required, 'build': build}, default=self.serialize)
    ]]></token>
    <xml name="single_line_validator">
        <validator type="regex" message="Write one line of at most 1,000 characters">^[^\r\n\x00]{0,1000}$</validator>
    </xml>

    <!-- The reference genome -->
    <xml name="reference" token_requirement="Required. " token_help="The genome that the reads were aligned to.">
        <conditional name="reference">
            <param name="source" type="select" label="Reference genome" help="@HELP@">
                <option value="history">From my history</option>
                <option value="server">Installed on this server</option>
                <yield name="choice"/>
            </param>
            <yield name="case"/>
            <when value="history">
                <param argument="--genome" type="data" format="fasta,fasta.gz,twobit,parquet" optional="true" label="Genome file" help="@REQUIREMENT@FASTA, 2bit, or the output of “methquant genome”."/>
            </when>
            <when value="server">
                <param name="server_genome" type="select" label="Genome">
                    <options from_data_table="fasta_indexes">
                        <filter type="sort_by" column="2"/>
                        <validator type="no_options" message="This server has no genomes; take one from your history"/>
                    </options>
                </param>
            </when>
        </conditional>
    </xml>
    <xml name="optional_reference" tokens="use">
        <expand macro="reference" help="@USE@" requirement=""/>
    </xml>
    <xml name="reference_for_reads">
        <expand macro="reference">
            <token name="choice">
                <option value="none">None: I have a table of counts</option>
            </token>
            <token name="case">
                <when value="none"/>
            </token>
        </expand>
    </xml>
    <xml name="reference_for_calls">
        <expand macro="optional_reference" use="Optional. It checks the positions, and lets the two strands of a CpG be added up. CRAM and bwa-meth alignments need it."/>
    </xml>
    <token name="@GENOME@"><![CDATA[$getVar('reference.server_genome.fields.path', None) or $reference.get('genome')]]></token>
    <xml name="build_of_reference">
        <conditional name="reference.source">
            <when value="server">
                <action type="metadata" name="dbkey">
                    <option type="from_data_table" name="fasta_indexes" column="1" offset="0">
                        <filter type="param_value" ref="reference.server_genome" column="0"/>
                    </option>
                </action>
            </when>
        </conditional>
    </xml>

    <!-- Samples and their groups -->
    <token name="@TABLE_FORMATS@">tabular,csv,tsv,txt,xlsx</token>
    <token name="@ALIGNMENT_FORMATS@">bam,unsorted.bam,qname_sorted.bam,qname_input_sorted.bam,cram,sam</token>
    <token name="@READ_FORMATS@">@ALIGNMENT_FORMATS@,bed,bedgraph,wig,bigwig,gz</token>
    <!-- Galaxy gives an uploaded Bismark .cov.gz the datatype gz. -->
    <token name="@CALL_FORMATS@">tabular,tabular.gz,gz,tsv,txt,bed,bedgraph,interval,@ALIGNMENT_FORMATS@</token>
    <xml name="sample_table">
        <param argument="--samples" type="data" format="@TABLE_FORMATS@" optional="true" label="Sample table" help="Required. A row per sample, with the columns sample_name and group. There is an example below the form."/>
    </xml>
    <xml name="sample_table_case">
        <when value="table">
            <expand macro="sample_table"/>
        </when>
    </xml>
    <xml name="groups_source">
        <param name="source" type="select" label="Groups of the samples">
            <option value="table">From a sample table</option>
            <option value="tags">From group tags, such as group:Tumor</option>
            <yield/>
        </param>
    </xml>
    <xml name="groups">
        <conditional name="groups">
            <expand macro="groups_source"/>
            <expand macro="sample_table_case"/>
            <when value="tags">
                <param name="tagged" type="data" format="data" multiple="true" optional="true" label="Tagged libraries" help="Required. The data sets, or the list, that you uploaded. Only their names and group tags are read."/>
            </when>
        </conditional>
    </xml>
    <token name="@SAMPLES@"><![CDATA[$groups.get('samples')
#set $required['samples'] = $groups.source == 'table'
#set $sheet['groups'] = $groups.source
#set $sheet['elements'] = $groups.get('tagged')]]></token>
    <xml name="allow_subset">
        <param name="allow_subset" type="boolean" truevalue="true" falsevalue="false" checked="false" label="Analyse a subset of the samples" help="Accept data sets that have no row in the sample table."/>
    </xml>
    <xml name="groups_of_run">
        <conditional name="groups">
            <expand macro="groups_source">
                <option value="none">No groups: compare nothing</option>
            </expand>
            <expand macro="sample_table_case"/>
            <when value="tags"/>
            <when value="none"/>
        </conditional>
    </xml>

    <!-- All libraries of a study: data sets or a list, matched with the rows of the table by name -->
    <xml name="libraries" tokens="name,formats,label,help">
        <param name="@NAME@" type="data" format="@FORMATS@,parquet" multiple="true" optional="true" label="@LABEL@" help="@HELP@"/>
    </xml>
    <xml name="enrichment_libraries">
        <expand macro="libraries" name="alignments" formats="@READ_FORMATS@" label="Enriched libraries" help="Required. BAM files, or a list of them, each named after its sample."/>
        <expand macro="libraries" name="input_alignments" formats="@READ_FORMATS@" label="Input libraries" help="Unenriched libraries, named as in liver or liver.input. They improve the copy numbers."/>
    </xml>
    <xml name="earlier_batches" tokens="output">
        <param name="earlier" type="data" format="parquet" multiple="true" optional="true" label="Earlier batches" help="The list “@OUTPUT@” of an earlier run, in place of its files. Keep its samples in the sample table, and use the same options."/>
    </xml>
    <xml name="assay_libraries" tokens="name,title">
        <expand macro="libraries" name="@NAME@" formats="@CALL_FORMATS@" label="@TITLE@ libraries" help="Named as in liver or liver.@NAME@."/>
    </xml>
    <xml name="bisulfite_libraries" tokens="name,label">
        <expand macro="libraries" name="bs" formats="@CALL_FORMATS@" label="BS libraries" help="Required. Coverage files or alignments, or a list of them, named as in liver or liver.bs."/>
        <expand macro="libraries" name="@NAME@" formats="@CALL_FORMATS@" label="@LABEL@" help="Required. Named as in liver or liver.@NAME@."/>
    </xml>

    <!-- One library: a data set, or a collection of files that are pooled -->
    <xml name="library" tokens="option,formats,label,help,table_use">
        <conditional name="library">
            <param name="layout" type="select" label="Files per library">
                <option value="one">One file</option>
                <option value="several">Several files, such as lanes</option>
                <yield name="choice"/>
            </param>
            <yield name="case"/>
            <when value="one">
                <param argument="--@OPTION@" type="data" format="@FORMATS@,parquet" optional="true" label="@LABEL@" help="Required. @HELP@ Choose a collection to run all its samples."/>
                <yield name="fields"/>
            </when>
            <when value="several">
                <param name="files" type="data_collection" collection_type="list" format="@FORMATS@,parquet" optional="true" label="@LABEL@" help="Required. The files of one library. Choose a list of lists to run all its samples."/>
                <yield name="fields"/>
            </when>
        </conditional>
        <param name="sample_table" type="data" format="@TABLE_FORMATS@" optional="true" label="Sample table" help="@TABLE_USE@"/>
        <param argument="--sample" type="text" optional="true" label="Sample name" help="Leave it empty to take the name of the element or data set.">
            <expand macro="single_line_validator"/>
        </param>
    </xml>

    <xml name="imported_calls">
        <param argument="--calls" type="data" format="parquet" multiple="true" optional="true" label="Imported BS calls" help="The collection, or the arrays, from “methquant oxbs import”."/>
        <param name="oxbs_calls" type="data" format="parquet" multiple="true" optional="true" label="Imported oxBS calls"/>
        <param name="tab_calls" type="data" format="parquet" multiple="true" optional="true" label="Imported calls of other assays"/>
    </xml>
    <token name="@IMPORTED_CALLS@"><![CDATA[list($calls) + list($oxbs_calls) + list($tab_calls)]]></token>
    <xml name="study">
        <param argument="--counts" type="data" format="parquet" optional="true" label="Normalised counts" help="Required. Output of “methquant qsea normalize”."/>
        <param argument="--profiles" type="data" format="parquet" optional="true" label="Enrichment profiles" help="Required. Output of “methquant qsea calibrate”."/>
    </xml>
    <xml name="count_table">
        <param argument="--counts" type="data" format="@TABLE_FORMATS@,tabular.gz,gz,parquet" optional="true" label="Table of counts" help="Required. The columns chrom, start, end, cpg_density and one per sample; or a table from makeTable in R's qsea."/>
    </xml>

    <!-- Finished results, which may be single data sets and whole collections at once -->
    <xml name="results">
        <param argument="--result" type="data" format="parquet,tabular" multiple="true" optional="true" label="Results" help="Required. Outputs of other methquant tools on one study, in any order; or the “data for other tools” of a whole analysis."/>
        <repeat name="result_collections" title="Collection of results" help="Such as the regions or the tests of each comparison.">
            <param name="collection" type="data_collection" collection_type="list" format="parquet,tabular" optional="true" label="Collection"/>
        </repeat>
    </xml>
    <token name="@RESULTS@"><![CDATA[list($result) + [element for item in $result_collections for element in item['collection'] if element.get_size()]]]></token>

    <!-- Outputs. A command writes into results/, which is builds/BUILD/. -->
    <xml name="output" tokens="name,format,file,label">
        <data name="@NAME@" format="@FORMAT@" from_work_dir="results/@FILE@" label="@LABEL@: ${tool.name} on ${on_string}">
            <yield/>
        </data>
    </xml>
    <xml name="output_on_reference" tokens="name,format,file,label">
        <data name="@NAME@" format="@FORMAT@" from_work_dir="results/@FILE@" label="@LABEL@: ${tool.name} on ${on_string}">
            <yield/>
            <actions>
                <expand macro="build_of_reference"/>
            </actions>
        </data>
    </xml>
    <xml name="discovered_files" tokens="format,pattern">
        <discover_datasets directory="builds" recurse="true" match_relative_path="true" pattern="(?P&lt;dbkey&gt;[^/]+)/@PATTERN@$" format="@FORMAT@" sort_by="designation"/>
    </xml>
    <xml name="output_list" tokens="name,format,directory,suffix,label">
        <collection name="@NAME@" type="list" label="@LABEL@: ${tool.name} on ${on_string}">
            <expand macro="discovered_files" format="@FORMAT@" pattern="@DIRECTORY@/(?P&lt;designation&gt;[^/]+)\.@SUFFIX@"/>
            <yield/>
        </collection>
    </xml>
    <!-- For tools that write only collections, which can show neither an error nor why they are empty. -->
    <xml name="messages">
        <data name="messages" format="txt" from_work_dir="messages.txt" label="Summary: ${tool.name} on ${on_string}">
            <yield/>
        </data>
    </xml>
    <!-- Only arrays with replicates give this table, so it is an additional data set if it exists. -->
    <xml name="detection_table">
        <discover_datasets directory="results" pattern="(?P&lt;name&gt;detection)\.tsv\.gz$" format="tabular.gz" visible="true"/>
    </xml>
    <!-- A list, as there is no table when nothing is tested. -->
    <xml name="global_tests" tokens="directory">
        <collection name="global_tests" type="list" label="Global differences: ${tool.name} on ${on_string}">
            <expand macro="discovered_files" format="tabular" pattern="@DIRECTORY@/(?P&lt;designation&gt;global)\.tsv"/>
        </collection>
    </xml>
    <xml name="run_report">
        <expand macro="output_on_reference" name="pca" format="tabular" file="pca.tsv" label="Principal components">
            <filter>not outputs_options['no_report']</filter>
        </expand>
        <expand macro="output_on_reference" name="workbook" format="xlsx" file="results.xlsx" label="Workbook (Excel)">
            <filter>not outputs_options['no_report']</filter>
        </expand>
        <expand macro="output_on_reference" name="report_pdf" format="pdf" file="report.pdf" label="Report">
            <filter>not outputs_options['no_report']</filter>
        </expand>
        <expand macro="output_on_reference" name="report_html" format="html" file="report.html" label="Report to download (HTML)">
            <filter>not outputs_options['no_report']</filter>
        </expand>
    </xml>
    <xml name="run_outputs" tokens="comparisons">
        <expand macro="output_list" name="comparisons" format="tabular" directory="@COMPARISONS@" suffix="tsv" label="Differential regions"/>
        <expand macro="output_list" name="tracks" format="bigwig" directory="tracks" suffix="bw" label="Browser tracks">
            <expand macro="discovered_files" format="bed" pattern="tracks/(?P&lt;designation&gt;[^/]+)\.bed"/>
            <filter>not outputs_options['no_tracks']</filter>
        </expand>
        <collection name="stage_files" type="list" label="Data for other tools: ${tool.name} on ${on_string}">
            <expand macro="discovered_files" format="parquet" pattern="(@COMPARISONS@/)?(?P&lt;designation&gt;[^/]+)\.parquet"/>
        </collection>
    </xml>

    <token name="@SAMPLE_TABLE_HELP@"><![CDATA[
**The sample table** is a CSV, tab-separated or Excel file with a row per sample. ``sample_name``
holds the names of your data sets, without their extensions. Any further column may enter the design
formula. A data set that has no row stops the job, unless you ask for a subset.

=========== ====== =======
sample_name group  patient
=========== ====== =======
N1          Normal P1
T1          Tumor  P1
N2          Normal P2
T2          Tumor  P2
=========== ====== =======

**Group tags** can stand in for the table. Tag each data set with ``group:Tumor``
or ``group:Normal``; a tag such as ``group:patient:P1`` fills a further column.
    ]]></token>
    <token name="@LIST_HELP@"><![CDATA[
Pick the data sets one by one, or as a list. To build a list, tick them in the history and choose
*Advanced Build List*, then *Flat List*. Avoid *Auto Build List*: it takes names with ``_1`` and ``_2``
for read pairs.
    ]]></token>
    <token name="@CALLS_HELP@"><![CDATA[
**Calls** are known by their content: Bismark coverage and cytosine reports, MethylDackel, methylKit,
bedMethyl, modkit, dnmtools, BSMAP, CGmap and allc. Bismark and bwa-meth alignments work too. A
four-column bedGraph does not, as it has lost the read counts. Files may be gzipped.
    ]]></token>
    <token name="@ARRAYS_HELP@"><![CDATA[
**Arrays** go in the section *Arrays*: tables of betas, with total intensities if you have them;
methylated and unmethylated intensities; a GEO or GenomeStudio table; or IDAT files, under their
original names, with the array's manifest.
    ]]></token>
    <token name="@LEVELS_HELP@"><![CDATA[
Levels run from 0 to 1. At the usual depths a single site's 5hmC is uncertain, so mind its interval.
Do not average the sites' values yourself: they cannot be negative, so their mean is too high. Pool
the sites with a window size or a BED file under *Regions*.
    ]]></token>
    <token name="@DESIGN_HELP@"><![CDATA[
**Comparisons.** Two groups are compared by default. With more, add a comparison such as
``group:Tumor:Normal`` (column, tested group, reference group). For paired samples, write the
design as ``~ patient + group``. With one group or no replicates nothing is tested, and the
outputs say why.
    ]]></token>
    <token name="@DMR_HELP@"><![CDATA[
A region's ``delta_beta`` is the level of the tested group minus that of the reference: 0.3 is 30
percentage points more methylation. Only regions within the false discovery rate (``fdr``) are
listed. Coordinates start at 0, as in BED files.
    ]]></token>
    <token name="@REPORT_HELP@"><![CDATA[
Galaxy shows the PDF. It shows HTML only as source text, unless an administrator allows this tool,
so download and unzip the HTML report: its figures and tables are interactive. The workbook holds the
main tables for a spreadsheet program.
    ]]></token>

    <!-- Tests: the simulated truth of test-data -->
    <xml name="has_simulated_dmr" token_sign="-">
        <!-- chr1:185001-188629 is hypomethylated by 0.46 in the tumours. -->
        <has_text_matching expression="\nchr1\t18[45]\d{3}\t18[89]\d{3}\t\d+\t@SIGN@[\d.]+\t@SIGN@0\.[345]"/>
    </xml>
    <xml name="has_simulated_5hmc">
        <!-- chr1:4-2659 has 0.32 more 5hmC under treatment. -->
        <has_text_matching expression="\nchr1\t\d{1,3}\t[12]\d{3}\t\d+\t0\.[23]"/>
    </xml>
    <xml name="has_copy_number_gain">
        <!-- P1T has twice the copies of chr1:29821-93596. -->
        <has_text_matching expression="\nchr1\t50000\t100000\t0\t(0\.[5-9]|1\.[01])"/>
    </xml>
    <token name="@TEST_ALIGNMENTS@">P1N.bam,P1T.bam,P2N.bam,P2T.bam</token>
    <token name="@TEST_LIBRARIES@">P1N.library.parquet,P1T.library.parquet,P2N.library.parquet,P2T.library.parquet</token>
    <xml name="test_sample_table" token_file="samples.csv">
        <conditional name="groups">
            <param name="samples" value="@FILE@"/>
        </conditional>
    </xml>
    <xml name="test_study">
        <param name="counts" value="counts.parquet"/>
        <param name="profiles" value="profiles.parquet"/>
    </xml>
    <xml name="test_cultures" tokens="name,assay">
        <param name="@NAME@" value="control_1.@ASSAY@.cov.gz,control_2.@ASSAY@.cov.gz,treated_1.@ASSAY@.cov.gz,treated_2.@ASSAY@.cov.gz" ftype="gz"/>
    </xml>
    <xml name="has_error" tokens="expression">
        <assert_stderr>
            <has_text_matching expression="\AFatal error: @EXPRESSION@"/>
        </assert_stderr>
    </xml>
    <xml name="has_agreement">
        <!-- Spearman's correlation is above 0.5, and the error below 0.25. -->
        <has_text_matching expression="\nlevel\tP1T\tNA\t\d{3}\t0\.[5-9]\d*\t0\.([01]|2[0-4])"/>
    </xml>
    <xml name="test_expression">
        <section name="annotation_options">
            <param name="genes" value="genes.gtf" ftype="gtf"/>
        </section>
        <section name="other_measurements_options">
            <param name="expression" value="expression.tsv"/>
        </section>
    </xml>
    <xml name="has_silenced_gene">
        <!-- The promoter of GENE7 is hypermethylated in the tumours, and its expression falls. -->
        <has_text_matching expression="\nGENE7\t.*\t-(1|0\.[6-9]\d*)\t"/>
    </xml>

    <xml name="citations">
        <citations>
            <citation type="doi">10.1093/nar/gkw1193</citation>
            <citation type="doi">10.1093/bioinformatics/btw527</citation>
        </citations>
    </xml>
</macros>
