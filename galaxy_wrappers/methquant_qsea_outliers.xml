<tool id="methquant_qsea_outliers" name="methquant qsea outliers" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>finds where one sample differs from a panel of normals</description>
    <macros>
        <import>macros.xml</import>
        <import>options/qsea_outliers.xml</import>
    </macros>
    <expand macro="requirements"/>
    <command><![CDATA[
@METHQUANT@ qsea outliers @THREADS@
    --output results/outliers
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
        <expand macro="output_list" name="regions" format="tabular" directory="outliers" suffix="regions\.tsv" label="Outlier regions"/>
        <expand macro="messages"/>
    </outputs>
    <tests>
        <test expect_num_outputs="2">
            <param name="counts" value="counts.parquet"/>
            <param name="methylation" value="methylation.parquet"/>
            <param name="panel" value="panel.parquet"/>
            <output_collection name="regions" type="list" count="4">
                <element name="P1N" ftype="tabular">
                    <assert_contents>
                        <has_n_lines n="1"/>
                    </assert_contents>
                </element>
                <element name="P1T" ftype="tabular">
                    <assert_contents>
                        <!-- chr1:185001-188629 is hypomethylated by 0.46. -->
                        <has_text_matching expression="\nchr1\t18[3-7]\d{3}\t18\d{4}\t-0\.[3-5]"/>
                    </assert_contents>
                </element>
            </output_collection>
        </test>
        <test expect_failure="true" expect_exit_code="65">
            <param name="counts" value="counts.parquet"/>
            <param name="methylation" value="methylation.parquet"/>
            <param name="panel" value="profiles.parquet"/>
            <expand macro="has_error" expression="“profiles.parquet” holds .*“methquant qsea panel”"/>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Tests each sample alone against a panel of normals, so it needs no replicates. For research use only.

**Input**

The normalised counts and the methylation levels of the samples, and the output of
*methquant qsea panel*.

**Output**

A table of regions for each sample that passes QC. ``delta_beta`` is the sample's beta value minus
the panel's: positive where the sample is hypermethylated.
    ]]></help>
    <expand macro="citations"/>
</tool>
