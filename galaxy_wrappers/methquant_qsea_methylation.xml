<tool id="methquant_qsea_methylation" name="methquant qsea methylation" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>estimates methylation levels</description>
    <macros>
        <import>macros.xml</import>
        <import>options/qsea_methylation.xml</import>
    </macros>
    <expand macro="requirements"/>
    <command><![CDATA[
@METHQUANT@ qsea methylation @THREADS@
    --output results/methylation.parquet
    #if $outputs_options.per_cpg
        --cpg-output results/cpg_methylation.parquet
    #end if
    ]]></command>
    <configfiles>
        <configfile name="job"><![CDATA[
@INIT_JOB@
@OPTIONS@
#set $form['genome'] = @GENOME@
@WRITE_JOB@
        ]]></configfile>
    </configfiles>
    <inputs>
        <expand macro="options">
            <token name="files">
                <expand macro="optional_reference" use="Needed only for levels at single CpGs."/>
            </token>
        </expand>
    </inputs>
    <outputs>
        <expand macro="output_on_reference" name="output" format="parquet" file="methylation.parquet" label="Methylation levels"/>
        <expand macro="output_on_reference" name="cpg_output" format="parquet" file="cpg_methylation.parquet" label="Methylation levels of CpGs">
            <filter>outputs_options['per_cpg']</filter>
        </expand>
    </outputs>
    <tests>
        <test expect_num_outputs="2">
            <expand macro="test_study"/>
            <section name="outputs_options">
                <param name="per_cpg" value="true"/>
            </section>
            <conditional name="reference">
                <param name="source" value="history"/>
                <param name="genome" value="genome.fa"/>
            </conditional>
            <output name="cpg_output" ftype="parquet">
                <assert_contents>
                    <has_size min="20000"/>
                </assert_contents>
            </output>
        </test>
        <test expect_failure="true" expect_exit_code="65">
            <expand macro="test_study"/>
            <section name="outputs_options">
                <param name="per_cpg" value="true"/>
            </section>
            <expand macro="has_error" expression="“.*” \(section Outputs\) needs “Genome file”"/>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Estimates the methylation level of every window in every sample, from 0 (unmethylated) to 1 (fully
methylated), with a 95% interval.

**Input**

The normalised counts and the enrichment profiles of one study. If you chose the published
statistics in earlier steps, choose them here too.

**Output**

Methylation levels as a Parquet file, with the columns ``SAMPLE_beta``, ``SAMPLE_lower``,
``SAMPLE_upper`` and, unless you chose the published statistics, ``SAMPLE_evidence``. A wide interval or
low evidence means that the reads say little about that window, as where there are few CpGs.
*methquant export* turns the file into a table or browser tracks.
    ]]></help>
    <expand macro="citations"/>
</tool>
