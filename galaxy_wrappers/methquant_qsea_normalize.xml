<tool id="methquant_qsea_normalize" name="methquant qsea normalize" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>joins the libraries and checks their quality</description>
    <macros>
        <import>macros.xml</import>
        <import>options/qsea_normalize.xml</import>
    </macros>
    <expand macro="requirements"/>
    <command><![CDATA[
@METHQUANT@ qsea normalize @THREADS@
    --output results/counts.parquet
    #if $liquid_biopsy_options.panel
        --cnv-output results/cnv.tsv
    #end if
    ]]></command>
    <configfiles>
        <configfile name="job"><![CDATA[
@INIT_JOB@
@OPTIONS@
#set $form['samples'] = @SAMPLES@
#set $form['genome'] = @GENOME@
#set $form['library'] = $data.get('library')
#set $form['counts'] = $data.get('counts')
#set $required['counts'] = $data.source == 'table'
#set $required['library'] = $data.source == 'libraries'
#set $required['genome'] = $data.source == 'libraries'
#set $form['cnv'] = $cnv
@WRITE_JOB@
        ]]></configfile>
    </configfiles>
    <inputs>
        <conditional name="data">
            <param name="source" type="select" label="Start from">
                <option value="libraries">Counted libraries</option>
                <option value="table">A table of counts</option>
            </param>
            <when value="libraries">
                <param argument="--library" type="data" format="parquet" multiple="true" optional="true" label="Counted libraries" help="Required. The collection from “methquant qsea count”."/>
            </when>
            <when value="table">
                <expand macro="count_table"/>
            </when>
        </conditional>
        <expand macro="reference_for_reads"/>
        <expand macro="groups"/>
        <param argument="--cnv" type="data" format="@TABLE_FORMATS@" optional="true" label="Copy number" help="Output of “methquant qsea cnv”, or your own calls. Without it, every copy number is taken as normal, unless you give a panel of normals."/>
        <expand macro="options"/>
    </inputs>
    <outputs>
        <expand macro="output_on_reference" name="output" format="parquet" file="counts.parquet" label="Normalised counts"/>
        <expand macro="output_on_reference" name="cnv_output" format="tabular" file="cnv.tsv" label="Copy number">
            <filter>liquid_biopsy_options['panel']</filter>
        </expand>
    </outputs>
    <tests>
        <test expect_failure="true" expect_exit_code="65">
            <conditional name="data">
                <param name="library" value="P1N.library.parquet,P1T.library.parquet"/>
            </conditional>
            <conditional name="reference">
                <param name="source" value="history"/>
                <param name="genome" value="genome.fa"/>
            </conditional>
            <expand macro="test_sample_table"/>
            <expand macro="has_error" expression="“samples.csv”, line 4: .*P2N"/>
        </test>
        <test expect_num_outputs="1">
            <conditional name="data">
                <param name="source" value="table"/>
                <param name="counts" value="counts.tsv"/>
            </conditional>
            <conditional name="reference">
                <param name="source" value="none"/>
            </conditional>
            <expand macro="test_sample_table"/>
            <output name="output" ftype="parquet">
                <assert_contents>
                    <has_size min="5000"/>
                </assert_contents>
            </output>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Joins the libraries of a study and makes them comparable: it finds each window's CpG density and
each library's size factor and background. Every sample gets a QC status of pass, warn or fail,
against the cut-offs under *Quality control*. A sample that fails gets no methylation levels.

**Input**

The counted libraries and their genome. Or a table of counts with the columns ``chrom``, ``start``,
``end``, ``cpg_density`` and one per sample; a table from ``makeTable`` in R's qsea works too.

@SAMPLE_TABLE_HELP@

**Output**

Normalised counts, for all later steps, starting with *methquant qsea calibrate*. That step's
library table and the report show the QC status.
    ]]></help>
    <expand macro="citations"/>
</tool>
