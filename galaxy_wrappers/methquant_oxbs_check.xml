<tool id="methquant_oxbs_check" name="methquant oxbs check" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>checks the sample table against the libraries</description>
    <macros>
        <import>macros.xml</import>
        <import>options/oxbs_check.xml</import>
    </macros>
    <expand macro="requirements"/>
    <command><![CDATA[
@METHQUANT@ oxbs check @THREADS@
    --output results/samples.json
    ]]></command>
    <configfiles>
        <configfile name="job"><![CDATA[
@INIT_JOB@
@OPTIONS@
#set $form['samples'] = $samples
#set $form['arrays'] = False
#set $required['samples'] = True
#set $sheet['required_columns'] = ['bs', 'oxbs']
#set $sheet['allow_subset'] = $allow_subset
#set $sheet['files'] = {'bs': $bs, 'oxbs': $oxbs}
@WRITE_JOB@
        ]]></configfile>
    </configfiles>
    <inputs>
        <expand macro="bisulfite_libraries" name="oxbs" label="oxBS libraries"/>
        <expand macro="sample_table"/>
        <expand macro="allow_subset"/>
        <expand macro="options"/>
    </inputs>
    <outputs>
        <expand macro="messages"/>
    </outputs>
    <tests>
        <test expect_num_outputs="1">
            <expand macro="test_cultures" name="bs" assay="bs"/>
            <expand macro="test_cultures" name="oxbs" assay="oxbs"/>
            <param name="samples" value="cultures.csv"/>
            <output name="messages">
                <assert_contents>
                    <has_line line="treated_2: “treated_2.bs.cov.gz” (BS libraries), “treated_2.oxbs.cov.gz” (oxBS libraries)"/>
                </assert_contents>
            </output>
        </test>
        <test expect_failure="true" expect_exit_code="65">
            <expand macro="test_cultures" name="bs" assay="oxbs"/>
            <expand macro="test_cultures" name="oxbs" assay="bs"/>
            <param name="samples" value="cultures.csv"/>
            <expand macro="has_error" expression=".*is in “BS libraries”, but its name assigns it to “oxBS libraries”"/>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Checks in seconds that the sample table, the libraries and the comparison agree, without reading
the libraries. It is the first step of the *methquant oxBS-MLE* workflow, so that a mistake stops the
workflow before any other job starts. The tool *methquant oxbs run* makes the same checks itself.

**Input**

@LIST_HELP@

@SAMPLE_TABLE_HELP@

@DESIGN_HELP@

**Output**

A summary that lists the data sets of each sample.
    ]]></help>
    <expand macro="citations"/>
</tool>
