<tool id="methquant_oxbs_conversion" name="methquant oxbs conversion" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>measures conversion and oxidation from spike-in controls</description>
    <macros>
        <import>macros.xml</import>
        <import>options/oxbs_conversion.xml</import>
    </macros>
    <expand macro="requirements"/>
    <command><![CDATA[
@METHQUANT@ oxbs conversion @THREADS@
    --output results/conversion.tsv
    ]]></command>
    <configfiles>
        <configfile name="job"><![CDATA[
@INIT_JOB@
@OPTIONS@
#set $form['calls'] = @IMPORTED_CALLS@
#set $form['controls'] = $controls
#set $required['controls'] = True
@WRITE_JOB@
        ]]></configfile>
    </configfiles>
    <inputs>
        <expand macro="imported_calls"/>
        <param argument="--controls" type="data" format="bed,interval,@TABLE_FORMATS@" optional="true" label="Spike-in controls" help="Required. BED file of control cytosines or spans, with C, 5mC or 5hmC in column 4; or a table of whole control contigs and their states."/>
        <expand macro="options"/>
    </inputs>
    <outputs>
        <expand macro="output" name="output" format="tabular" file="conversion.tsv" label="Conversion rates"/>
    </outputs>
    <tests>
        <test expect_num_outputs="1">
            <param name="calls" value="control_1.bs.parquet"/>
            <param name="oxbs_calls" value="control_1.oxbs.parquet"/>
            <param name="controls" value="controls.bed" ftype="bed"/>
            <output name="output" ftype="tabular">
                <assert_contents>
                    <has_n_lines n="3"/>
                    <!-- Simulated with a conversion of 0.995 and an oxidation of 0.93. -->
                    <has_text_matching expression="\ncontrol_1\toxbs\t0\.99\d*\t[\d.]+\t[\d.]+\t0\.9[23]"/>
                </assert_contents>
            </output>
        </test>
        <test expect_failure="true" expect_exit_code="65">
            <param name="calls" value="control_1.bs.parquet"/>
            <expand macro="has_error" expression="choose a data set for “Spike-in controls”"/>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Tells whether the chemistry worked. From cytosines whose true state is known, it measures in each
library how much unmodified C was converted, how much 5mC was converted by mistake, and how much 5hmC
was oxidised. It stops if the BS and oxBS labels look swapped.

**Input**

Imported calls, and a BED file of your controls with ``C``, ``5mC`` or ``5hmC`` in its fourth column.
A line may cover one cytosine or a whole spike-in contig. Give the same file to *methquant oxbs import*.

**Output**

A table with a row per library. Conversion and oxidation should be near 1, and over-conversion near 0.
*methquant oxbs estimate* corrects for these rates when you give it the controls.
    ]]></help>
    <expand macro="citations"/>
</tool>
