<tool id="methquant_qsea_cnv" name="methquant qsea cnv" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>estimates copy number</description>
    <macros>
        <import>macros.xml</import>
        <import>options/qsea_cnv.xml</import>
    </macros>
    <expand macro="requirements"/>
    <command><![CDATA[
@METHQUANT@ qsea cnv @THREADS@
    --output results/cnv.tsv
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
        <expand macro="output" name="output" format="tabular" file="cnv.tsv" label="Copy number"/>
    </outputs>
    <tests>
        <test expect_num_outputs="1">
            <expand macro="test_sample_table"/>
            <param name="library" value="@TEST_LIBRARIES@"/>
            <section name="copy_number_options">
                <conditional name="cnv_choice">
                    <param name="source" value="none"/>
                </conditional>
            </section>
            <output name="output" ftype="tabular">
                <assert_contents>
                    <has_line line="chrom&#9;start&#9;end&#9;P1N&#9;P1T&#9;P2N&#9;P2T"/>
                    <has_line line="chr1&#9;50000&#9;100000&#9;0&#9;0&#9;0&#9;0"/>
                </assert_contents>
            </output>
        </test>
        <test expect_num_outputs="1">
            <param name="library" value="@TEST_LIBRARIES@"/>
            <param name="input_library" value="P1N.input.library.parquet,P1T.input.library.parquet"/>
            <expand macro="test_sample_table"/>
            <output name="output" ftype="tabular">
                <assert_contents>
                    <expand macro="has_copy_number_gain"/>
                </assert_contents>
            </output>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

A copy-number gain gives more reads, which would be read as hypermethylation. This step
estimates each sample's copy number, so that *methquant qsea normalize* can correct for it. It
uses a sample's input library if there is one, and otherwise its fragments that hold no CpG.

**Input**

The collections that *methquant qsea count* made. Samples of a group called Normal or Control serve
as the reference. A column ``sex`` in the table gives the copies of X and Y.

@SAMPLE_TABLE_HELP@

**Output**

A table with a row per bin and a log2 ratio per sample: 0 is the normal number of copies, -1 is half
of it, and 0.58 is three copies in place of two.
    ]]></help>
    <expand macro="citations"/>
</tool>
