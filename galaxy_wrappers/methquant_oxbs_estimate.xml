<tool id="methquant_oxbs_estimate" name="methquant oxbs estimate" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>estimates 5mC and 5hmC levels</description>
    <macros>
        <import>macros.xml</import>
        <import>options/oxbs_estimate.xml</import>
    </macros>
    <expand macro="requirements"/>
    <command><![CDATA[
@METHQUANT@ oxbs estimate @THREADS@
    --output results/levels.parquet
    --table results/levels.tsv.gz
    --summary results/summary.tsv
    --detection results/detection.tsv.gz
    ]]></command>
    <configfiles>
        <configfile name="job"><![CDATA[
@INIT_JOB@
@OPTIONS@
#set $form['calls'] = @IMPORTED_CALLS@
#set $form['samples'] = $samples
@WRITE_JOB@
        ]]></configfile>
    </configfiles>
    <inputs>
        <expand macro="imported_calls"/>
        <param argument="--samples" type="data" format="@TABLE_FORMATS@" optional="true" label="Sample table" help="A row per sample, with the columns sample_name and group. It chooses the samples and their order."/>
        <expand macro="options"/>
    </inputs>
    <outputs>
        <expand macro="output" name="output" format="parquet" file="levels.parquet" label="5mC and 5hmC levels"/>
        <expand macro="output" name="table" format="tabular.gz" file="levels.tsv.gz" label="Table of 5mC and 5hmC levels"/>
        <expand macro="output" name="summary" format="tabular" file="summary.tsv" label="Sample summary">
            <expand macro="detection_table"/>
        </expand>
    </outputs>
    <tests>
        <test expect_num_outputs="3">
            <section name="arrays_options">
                <param name="bs_beta" value="bs_beta.tsv"/>
                <param name="oxbs_beta" value="oxbs_beta.tsv"/>
            </section>
            <output name="table" ftype="tabular.gz" decompress="true">
                <assert_contents>
                    <has_text_matching expression="\ncg01\t0\.5\t0\.3\t0\.2\t"/>
                </assert_contents>
            </output>
        </test>
        <test expect_failure="true" expect_exit_code="65">
            <section name="one_sample_not_yet_imported_options">
                <param name="bs" value="control_1.oxbs.cov.gz" ftype="gz"/>
                <param name="oxbs" value="control_1.bs.cov.gz" ftype="gz"/>
            </section>
            <expand macro="has_error" expression=".*look swapped.*“Trust the BS and oxBS labels”"/>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Bisulfite (BS) treatment shows 5mC and 5hmC together; oxidative bisulfite (oxBS) shows 5mC alone.
From the two, oxBS-MLE estimates both levels at each site, so that neither is negative and together
they do not exceed 1. With spike-in controls, it corrects for incomplete conversion and oxidation.

**Input**

The collections from *methquant oxbs import*. Libraries are paired by their sample names. For a quick
look, one sample's calls or a study's arrays can be given directly, in the sections below.

**Outputs**

- **Sample summary**: each sample's mean levels, depth, chemistry and QC status.
- **Table of 5mC and 5hmC levels**: a row per site, with ``SAMPLE_5mc`` and ``SAMPLE_5hmc``.
- **5mC and 5hmC levels**: the same for the other methquant tools.
- **detection**, for arrays with replicates: the test of each probe for 5hmC above 0.

@LEVELS_HELP@
    ]]></help>
    <expand macro="citations"/>
</tool>
