<tool id="methquant_qsea_check" name="methquant qsea check" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>checks the sample table against the libraries</description>
    <macros>
        <import>macros.xml</import>
        <import>options/qsea_check.xml</import>
    </macros>
    <expand macro="requirements"/>
    <command><![CDATA[
@METHQUANT@ qsea check @THREADS@
    --output results/samples.json
    ]]></command>
    <configfiles>
        <configfile name="job"><![CDATA[
@INIT_JOB@
@OPTIONS@
#set $form['samples'] = $samples
#set $form['genome'] = @GENOME@
#set $form['counts'] = None
#set $required['genome'] = True
#set $sheet['required_columns'] = ['file_name']
#set $sheet['allow_subset'] = $allow_subset
#set $sheet['files'] = {'file_name': $alignments, 'input_file': $input_alignments}
@WRITE_JOB@
        ]]></configfile>
    </configfiles>
    <inputs>
        <expand macro="enrichment_libraries"/>
        <expand macro="sample_table"/>
        <expand macro="reference"/>
        <expand macro="allow_subset"/>
        <expand macro="options"/>
    </inputs>
    <outputs>
        <expand macro="messages"/>
    </outputs>
    <tests>
        <test expect_num_outputs="1">
            <param name="alignments" value="@TEST_ALIGNMENTS@"/>
            <param name="samples" value="samples.csv"/>
            <conditional name="reference">
                <param name="genome" value="genome.fa"/>
            </conditional>
            <param name="input_alignments" value="P1T.input.bam"/>
            <output name="messages">
                <assert_contents>
                    <has_line line="P1T: “P1T.bam” (Enriched libraries), “P1T.input.bam” (Input libraries)"/>
                </assert_contents>
            </output>
        </test>
        <test expect_failure="true" expect_exit_code="65">
            <param name="alignments" value="@TEST_ALIGNMENTS@"/>
            <param name="samples" value="samples.csv"/>
            <conditional name="reference">
                <param name="genome" value="genome.fa"/>
            </conditional>
            <repeat name="contrast_list">
                <param name="contrast" value="Tumor vs Normal"/>
            </repeat>
            <expand macro="has_error" expression=".*Tumor vs Normal.*group:"/>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Checks in seconds that the sample table, the libraries and the comparison agree, without reading
the libraries. It is the first step of the *methquant QSEA* workflow, so that a mistake stops the
workflow before any other job starts. The tool *methquant qsea run* makes the same checks itself.

**Input**

@LIST_HELP@

@SAMPLE_TABLE_HELP@

@DESIGN_HELP@

**Output**

A summary that lists the data sets of each sample.
    ]]></help>
    <expand macro="citations"/>
</tool>
