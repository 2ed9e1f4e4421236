<tool id="methquant_qsea_calibrate" name="methquant qsea calibrate" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>ties read counts to methylation levels</description>
    <macros>
        <import>macros.xml</import>
        <import>options/qsea_calibrate.xml</import>
    </macros>
    <expand macro="requirements"/>
    <command><![CDATA[
@METHQUANT@ qsea calibrate @THREADS@
    --output results/profiles.parquet
    --libraries results/libraries.tsv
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
        <expand macro="output" name="output" format="parquet" file="profiles.parquet" label="Enrichment profiles"/>
        <expand macro="output" name="libraries" format="tabular" file="libraries.tsv" label="Library table"/>
    </outputs>
    <tests>
        <test expect_num_outputs="2">
            <param name="counts" value="counts.parquet"/>
            <section name="calibration_options">
                <param name="calibration" value="bisulfite"/>
                <param name="bisulfite" value="P1T.calls.parquet"/>
            </section>
            <output name="libraries" ftype="tabular">
                <assert_contents>
                    <has_n_lines n="5"/>
                    <has_text_matching expression="\nP1N\t6929\t"/>
                </assert_contents>
            </output>
        </test>
        <test expect_failure="true" expect_exit_code="65">
            <param name="counts" value="counts.parquet"/>
            <section name="calibration_options">
                <param name="calibration" value="sssi"/>
            </section>
            <expand macro="has_error" expression=".*“A fully methylated control.*” for “Calibration"/>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Fits each sample's enrichment profile: how many reads a fully methylated window yields, given its
CpG density. The profile is what turns counts into absolute levels.

By default the study calibrates itself, from what is known of methylation in adult vertebrate
tissue. Under *Calibration* you can give better evidence: bisulfite calls of the same samples (from
*methquant oxbs import*), a table of reference levels, or a fully methylated control sample.

**Input**

The normalised counts from *methquant qsea normalize*.

**Outputs**

Enrichment profiles, for *methquant qsea methylation* and *methquant qsea dmr*.

A library table with a row per sample. Read ``qc`` and ``qc_reason`` first: they give the QC status
and its reason.
    ]]></help>
    <expand macro="citations"/>
</tool>
