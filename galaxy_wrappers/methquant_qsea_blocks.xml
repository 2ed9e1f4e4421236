<tool id="methquant_qsea_blocks" name="methquant qsea blocks" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>finds large hypomethylated blocks</description>
    <macros>
        <import>macros.xml</import>
        <import>options/qsea_blocks.xml</import>
    </macros>
    <expand macro="requirements"/>
    <command><![CDATA[
@METHQUANT@ qsea blocks @THREADS@
    --output results/blocks
    ]]></command>
    <configfiles>
        <configfile name="job"><![CDATA[
@INIT_JOB@
@OPTIONS@
#set $form['counts'] = $counts
#set $form['profiles'] = $profiles
#set $form['samples'] = @SAMPLES@
@WRITE_JOB@
        ]]></configfile>
    </configfiles>
    <inputs>
        <expand macro="study"/>
        <expand macro="groups"/>
        <expand macro="options"/>
    </inputs>
    <outputs>
        <expand macro="output_list" name="blocks" format="tabular" directory="blocks" suffix="blocks\.tsv" label="Hypomethylated blocks"/>
        <expand macro="messages"/>
    </outputs>
    <tests>
        <test expect_num_outputs="2">
            <expand macro="test_sample_table"/>
            <expand macro="test_study"/>
            <!-- Two samples in each group give little power. -->
            <param name="fdr" value="0.2"/>
            <section name="blocks_options">
                <param name="block_length" value="10000"/>
            </section>
            <output_collection name="blocks" type="list" count="1">
                <element name="Tumor_vs_Normal" ftype="tabular">
                    <assert_contents>
                        <!-- The tumours lose methylation in chr1:86966-124014. -->
                        <has_text_matching expression="\nchr1\t([89]|10)\d{4}\t1[12]\d{4}\t\d+\t-[\d.]+\t-0\.[1-3]"/>
                    </assert_contents>
                </element>
            </output_collection>
        </test>
        <test expect_failure="true" expect_exit_code="65">
            <expand macro="test_study"/>
            <expand macro="has_error" expression="choose a data set for “Sample table”"/>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Finds long regions that are hypomethylated in the tested group, as is common in
tumours. For short regions, use *methquant qsea dmr*.

**Input**

The normalised counts and the enrichment profiles of one study.

@SAMPLE_TABLE_HELP@

@DESIGN_HELP@

**Output**

A collection with a table of blocks for each comparison.

@DMR_HELP@
    ]]></help>
    <expand macro="citations"/>
</tool>
