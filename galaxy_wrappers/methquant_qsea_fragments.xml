<tool id="methquant_qsea_fragments" name="methquant qsea fragments" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>tabulates short-fragment fractions</description>
    <macros>
        <import>macros.xml</import>
        <import>options/qsea_fragments.xml</import>
    </macros>
    <expand macro="requirements"/>
    <command><![CDATA[
@METHQUANT@ qsea fragments @THREADS@
    --output results/fragment_features.tsv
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
        <expand macro="output" name="output" format="tabular" file="fragment_features.tsv" label="Fragment features"/>
    </outputs>
    <tests>
        <test expect_num_outputs="1">
            <param name="samples" value="plasma.csv"/>
            <param name="library" value="plasma.library.parquet"/>
            <section name="liquid_biopsy_options">
                <param name="fragment_bin" value="50000"/>
            </section>
            <output name="output" ftype="tabular">
                <assert_contents>
                    <has_text_matching expression="\nchr1\t50000\t100000\t0\.2[45]"/>
                </assert_contents>
            </output>
        </test>
        <test expect_failure="true" expect_exit_code="65">
            <param name="samples" value="samples.csv"/>
            <param name="library" value="plasma.library.parquet"/>
            <expand macro="has_error" expression=".*(P1N|plasma)"/>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Measures the fraction of short fragments in large bins of each library. Fragments of tumour cfDNA
tend to be shorter, so these fractions can add to a classifier.

**Input**

Libraries from *methquant qsea count*, of paired-end reads or fragment tables.

@SAMPLE_TABLE_HELP@

**Output**

A table with a row per bin and a column per sample, for *methquant qsea train* and
*methquant qsea predict*.
    ]]></help>
    <expand macro="citations"/>
</tool>
