<tool id="methquant_qsea_deconvolve" name="methquant qsea deconvolve" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>estimates tumour or cell-type fractions</description>
    <macros>
        <import>macros.xml</import>
        <import>options/qsea_deconvolve.xml</import>
    </macros>
    <expand macro="requirements"/>
    <command><![CDATA[
@METHQUANT@ qsea deconvolve @THREADS@
    --output results/fractions.tsv
    ]]></command>
    <configfiles>
        <configfile name="job"><![CDATA[
@INIT_JOB@
@OPTIONS@
@WRITE_JOB@
        ]]></configfile>
    </configfiles>
    <inputs>
        <expand macro="options"/>
    </inputs>
    <outputs>
        <expand macro="output" name="output" format="tabular" file="fractions.tsv" label="Fractions"/>
    </outputs>
    <tests>
        <test expect_num_outputs="1">
            <param name="counts" value="counts.parquet"/>
            <section name="liquid_biopsy_options">
                <param name="reference_counts" value="cohort.parquet"/>
            </section>
            <output name="output" ftype="tabular">
                <assert_contents>
                    <has_text_matching expression="\nP1N\tTumor\t(0\t|0\.[01])"/>
                    <has_text_matching expression="\nP1T\tTumor\t(1\t|0\.[7-9])"/>
                </assert_contents>
            </output>
        </test>
        <test expect_failure="true" expect_exit_code="65">
            <param name="counts" value="counts.parquet"/>
            <expand macro="has_error" expression="give either “Reference samples for deconvolution”"/>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Estimates what fraction of each sample, such as plasma cfDNA, comes from each component of a
reference. For research use only.

**Input**

The normalised counts of the samples, and one of two references:

- the normalised counts of samples in at least two groups, such as tumours and normal tissues;
- a methylation atlas with a column of beta values per cell type, together with the samples'
  enrichment profiles.

**Output**

A row per sample and component, with the fraction, its 95% interval and the detection limit.
    ]]></help>
    <expand macro="citations"/>
</tool>
