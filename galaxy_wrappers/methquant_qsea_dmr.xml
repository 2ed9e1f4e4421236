<tool id="methquant_qsea_dmr" name="methquant qsea dmr" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>finds differentially methylated regions</description>
    <macros>
        <import>macros.xml</import>
        <import>options/qsea_dmr.xml</import>
    </macros>
    <expand macro="requirements"/>
    <command><![CDATA[
@METHQUANT@ qsea dmr @THREADS@
    --output results/dmr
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
        <expand macro="output_list" name="regions" format="tabular" directory="dmr" suffix="regions\.tsv" label="Differential regions"/>
        <expand macro="output_list" name="tests" format="parquet" directory="dmr" suffix="windows\.parquet" label="Tested windows"/>
        <expand macro="global_tests" directory="dmr"/>
        <expand macro="messages"/>
    </outputs>
    <tests>
        <test expect_num_outputs="4">
            <expand macro="test_sample_table"/>
            <expand macro="test_study"/>
            <repeat name="contrast_list">
                <param name="contrast" value="group:Normal:Tumor"/>
            </repeat>
            <output_collection name="regions" type="list" count="1">
                <element name="Normal_vs_Tumor" ftype="tabular">
                    <assert_contents>
                        <expand macro="has_simulated_dmr" sign=""/>
                    </assert_contents>
                </element>
            </output_collection>
            <output_collection name="tests" type="list" count="1"/>
        </test>
        <test expect_failure="true" expect_exit_code="65">
            <param name="counts" value="counts.parquet"/>
            <param name="profiles" value="counts.parquet"/>
            <expand macro="test_sample_table"/>
            <expand macro="has_error" expression="“counts.parquet” holds .*“methquant qsea calibrate”"/>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Tests every window for a difference in methylation between groups, and joins neighbouring windows
into differentially methylated regions (DMRs).

**Input**

The normalised counts and the enrichment profiles of one study. The table may list only some of its
samples, to compare just those.

@SAMPLE_TABLE_HELP@

@DESIGN_HELP@

**Outputs**

Two collections, with an element for each comparison: the table of regions, and all tested windows.
Give both to *methquant annotate* to add genes and CpG islands. *Global differences* tests the
genome-wide signal of the groups.

@DMR_HELP@
    ]]></help>
    <expand macro="citations"/>
</tool>
