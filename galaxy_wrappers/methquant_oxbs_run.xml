<tool id="methquant_oxbs_run" name="methquant oxbs run" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>the whole 5mC and 5hmC analysis in one form</description>
    <macros>
        <import>macros.xml</import>
        <import>options/oxbs_run.xml</import>
    </macros>
    <expand macro="requirements"/>
    <command><![CDATA[
@METHQUANT@ oxbs run @THREADS@
    --outdir results
    ]]></command>
    <configfiles>
        <configfile name="job"><![CDATA[
@INIT_JOB@
@OPTIONS@
#set $form['samples'] = $groups.get('samples')
#set $form['genome'] = @GENOME@
#set $form['pdf_report'] = True
#set $form['excluded_sample'] = None
#set $required['samples'] = $groups.source == 'table'
#set $sheet['groups'] = $groups.source
#set $files = {assay: $data.get(assay) for assay in ('bs', 'emseq', 'taps', 'oxbs', 'tapsb', 'tab', 'ace', 'caps', 'nanopore')}
#set $sheet['elements'] = next(filter(None, $files.values()), None)
#set $sheet['arrays'] = $data.source == 'arrays'
#set $sheet['allow_subset'] = $allow_subset
#set $sheet['files'] = $files
#set $sheet['required_columns'] = [] if $data.source == 'other' else ['bs', $data.source.value]
#set $sheet['earlier'] = $earlier
@WRITE_JOB@
        ]]></configfile>
    </configfiles>
    <inputs>
        <conditional name="data">
            <param name="source" type="select" label="Start from">
                <option value="oxbs">BS and oxBS sequencing</option>
                <option value="tab">BS and TAB sequencing</option>
                <option value="other">Other assays: EM-seq, TAPS, CAPS, ACE-seq or nanopore</option>
                <option value="arrays">Arrays (see the section Arrays)</option>
            </param>
            <when value="oxbs">
                <expand macro="bisulfite_libraries" name="oxbs" label="oxBS libraries"/>
                <expand macro="assay_libraries" name="tab" title="TAB-seq"/>
            </when>
            <when value="tab">
                <expand macro="bisulfite_libraries" name="tab" label="TAB-seq libraries"/>
            </when>
            <when value="other">
                <expand macro="assay_libraries" name="bs" title="BS"/>
                <expand macro="assay_libraries" name="emseq" title="EM-seq"/>
                <expand macro="assay_libraries" name="taps" title="TAPS"/>
                <expand macro="assay_libraries" name="oxbs" title="oxBS"/>
                <expand macro="assay_libraries" name="tapsb" title="TAPSβ"/>
                <expand macro="assay_libraries" name="tab" title="TAB-seq"/>
                <expand macro="assay_libraries" name="ace" title="ACE-seq"/>
                <expand macro="assay_libraries" name="caps" title="CAPS"/>
                <expand macro="assay_libraries" name="nanopore" title="Nanopore"/>
            </when>
            <when value="arrays"/>
        </conditional>
        <expand macro="groups_of_run"/>
        <expand macro="earlier_batches" output="Imported calls"/>
        <expand macro="reference_for_calls"/>
        <expand macro="options"/>
    </inputs>
    <outputs>
        <expand macro="output_list" name="imported_calls" format="parquet" directory="calls" suffix="calls\.parquet" label="Imported calls">
            <filter>data['source'] != 'arrays'</filter>
        </expand>
        <expand macro="run_outputs" comparisons="diff"/>
        <expand macro="output_on_reference" name="table" format="tabular.gz" file="levels.tsv.gz" label="Table of 5mC and 5hmC levels"/>
        <expand macro="output_on_reference" name="conversion" format="tabular" file="conversion.tsv" label="Conversion rates">
            <filter>controls</filter>
        </expand>
        <expand macro="output_on_reference" name="summary" format="tabular" file="summary.tsv" label="Sample summary">
            <expand macro="detection_table"/>
        </expand>
        <expand macro="run_report"/>
    </outputs>
    <tests>
        <test expect_num_outputs="11">
            <conditional name="data">
                <expand macro="test_cultures" name="bs" assay="bs"/>
                <expand macro="test_cultures" name="oxbs" assay="oxbs"/>
            </conditional>
            <expand macro="test_sample_table" file="cultures.csv"/>
            <param name="controls" value="controls.bed" ftype="bed"/>
            <output_collection name="comparisons" type="list" count="5">
                <element name="treated_vs_control.5hmc.regions" ftype="tabular">
                    <assert_contents>
                        <expand macro="has_simulated_5hmc"/>
                    </assert_contents>
                </element>
            </output_collection>
            <output_collection name="tracks" type="list" min="8"/>
            <output name="report_pdf" ftype="pdf">
                <assert_contents>
                    <has_size min="10000"/>
                </assert_contents>
            </output>
        </test>
        <test expect_failure="true" expect_exit_code="65">
            <conditional name="data">
                <expand macro="test_cultures" name="bs" assay="bs"/>
                <expand macro="test_cultures" name="oxbs" assay="bs"/>
            </conditional>
            <expand macro="test_sample_table" file="cultures.csv"/>
            <expand macro="has_error" expression="“control_1.bs.cov.gz” is in both “BS libraries” and “oxBS libraries”"/>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Turns paired bisulfite (BS) and oxidative bisulfite (oxBS) data into levels of 5mC and 5hmC by
oxBS-MLE, and finds where they differ between your groups. With spike-in controls it measures how
well the chemistry worked, and corrects for it. It writes a report and browser tracks.

For many large samples the *methquant oxBS-MLE* workflow is quicker: it reads them side by side.

**Input**

A BS and an oxBS data set for each sample. With other assays, a sample needs a combination that tells
5hmC from 5mC, such as TAPS with TAPSβ; ACE-seq or CAPS alone give 5hmC, and nanopore calls give both.

@LIST_HELP@

@CALLS_HELP@

@SAMPLE_TABLE_HELP@

If the data sets are not named after the samples, give their names in the columns ``bs`` and ``oxbs``
(and ``tab``). Tags are read from the BS libraries.

@ARRAYS_HELP@

@DESIGN_HELP@

**Outputs**

- **Report**: read this first. It starts with the QC status of each sample.
- **Sample summary** and **Conversion rates**: mean levels, depth and chemistry.
- **Table of 5mC and 5hmC levels**: a row per site, with ``SAMPLE_5mc`` and ``SAMPLE_5hmc``.
- **Differential regions**: a table for each comparison and mark.
- **Imported calls**: for *Earlier batches*, when you add samples later.
- **Browser tracks**: bigWig files for IGV or UCSC.
- **Data for other tools**: give this collection to *methquant export* or *methquant plot*.
- **detection**, for arrays with replicates: the test of each probe for 5hmC above 0.

@LEVELS_HELP@

@DMR_HELP@

@REPORT_HELP@
    ]]></help>
    <expand macro="citations"/>
</tool>
