<tool id="methquant_oxbs_diff" name="methquant oxbs diff" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>finds differences in 5mC and 5hmC</description>
    <macros>
        <import>macros.xml</import>
        <import>options/oxbs_diff.xml</import>
    </macros>
    <expand macro="requirements"/>
    <command><![CDATA[
@METHQUANT@ oxbs diff @THREADS@
    --output results/diff
    ]]></command>
    <configfiles>
        <configfile name="job"><![CDATA[
@INIT_JOB@
@OPTIONS@
#set $form['samples'] = @SAMPLES@
@WRITE_JOB@
        ]]></configfile>
    </configfiles>
    <inputs>
        <expand macro="options">
            <token name="files">
                <expand macro="groups"/>
            </token>
        </expand>
    </inputs>
    <outputs>
        <expand macro="output_list" name="regions" format="tabular" directory="diff" suffix="regions\.tsv" label="Differential regions"/>
        <expand macro="output_list" name="tests" format="parquet" directory="diff" suffix="sites\.parquet" label="Tested sites"/>
        <expand macro="output_list" name="significant" format="tabular" directory="diff" suffix="significant\.tsv" label="Significant sites"/>
        <expand macro="global_tests" directory="diff"/>
        <expand macro="messages"/>
    </outputs>
    <tests>
        <test expect_num_outputs="5">
            <expand macro="test_sample_table" file="cultures.csv"/>
            <param name="levels" value="levels.parquet"/>
            <output_collection name="regions" type="list" count="2">
                <element name="treated_vs_control.5hmc" ftype="tabular">
                    <assert_contents>
                        <expand macro="has_simulated_5hmc"/>
                    </assert_contents>
                </element>
            </output_collection>
            <output_collection name="tests" type="list" count="2"/>
            <output_collection name="significant" type="list" count="2"/>
            <output_collection name="global_tests" type="list" count="1"/>
        </test>
        <test expect_failure="true" expect_exit_code="65">
            <param name="levels" value="levels.parquet"/>
            <expand macro="test_sample_table" file="cultures.csv"/>
            <repeat name="contrast_list">
                <param name="contrast" value="group:treated:contol"/>
            </repeat>
            <expand macro="has_error" expression=".*group:treated:contol"/>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Tests each site for a difference in 5mC, and in 5hmC, between groups. It weighs the read counts of
both libraries and the variation between replicates, and joins neighbouring sites into regions.

**Input**

The levels from *methquant oxbs estimate*. If you pooled sites there into windows or regions, those
are tested.

@SAMPLE_TABLE_HELP@

@DESIGN_HELP@

**Outputs**

Two collections, with an element for each comparison and mark: the table of regions, and all tested
sites. Give both to *methquant annotate* to add genes and CpG islands. *Significant sites* lists the
sites within the false discovery rate, and *Global differences* tests each mark's mean level.

@DMR_HELP@
    ]]></help>
    <expand macro="citations"/>
</tool>
