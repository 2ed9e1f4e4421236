<tool id="methquant_qsea_panel" name="methquant qsea panel" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>builds a panel of normal samples</description>
    <macros>
        <import>macros.xml</import>
        <import>options/qsea_panel.xml</import>
    </macros>
    <expand macro="requirements"/>
    <command><![CDATA[
@METHQUANT@ qsea panel @THREADS@
    --output results/panel.parquet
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
        <expand macro="output" name="output" format="parquet" file="panel.parquet" label="Panel of normals"/>
    </outputs>
    <tests>
        <test expect_num_outputs="1">
            <param name="counts" value="cohort.parquet"/>
            <assert_stdout>
                <has_text text="4 samples: 'P3N', 'P4N'"/>
            </assert_stdout>
        </test>
        <test expect_num_outputs="1">
            <param name="counts" value="cohort.parquet"/>
            <repeat name="normal_group_list">
                <param name="normal_group" value="Tumor"/>
            </repeat>
            <assert_stdout>
                <has_text text="4 samples: 'P3T', 'P4T'"/>
            </assert_stdout>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Stores what normal samples tell about each window. With this panel, *methquant qsea run* analyses
each new sample on its own, so that its results do not depend on the other samples of its batch, and
finds the regions in which it differs from the normal samples.

**Input**

The normalised counts of a study with normal samples: the output of *methquant qsea normalize*, or
the element ``counts`` of a run's *Data for other tools*.

**Output**

A panel of normals. Give it to *methquant qsea run* under *Liquid biopsy*, for samples that are
counted with the same genome and options.
    ]]></help>
    <expand macro="citations"/>
</tool>
