<tool id="methquant_plot" name="methquant plot" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>draws methylation at a gene or region</description>
    <macros>
        <import>macros.xml</import>
        <import>options/plot.xml</import>
    </macros>
    <expand macro="requirements"/>
    <command><![CDATA[
@METHQUANT@ plot @THREADS@
    --output results/region
    ]]></command>
    <configfiles>
        <configfile name="job"><![CDATA[
@INIT_JOB@
@OPTIONS@
#set $form['result'] = @RESULTS@
@WRITE_JOB@
        ]]></configfile>
    </configfiles>
    <inputs>
        <expand macro="results"/>
        <expand macro="options"/>
    </inputs>
    <outputs>
        <expand macro="output" name="output" format="png" file="region" label="Region plot">
            <change_format>
                <when input="format" value="pdf" format="pdf"/>
                <when input="format" value="svg" format="svg"/>
            </change_format>
        </expand>
    </outputs>
    <tests>
        <test expect_num_outputs="1">
            <param name="result" value="counts.parquet,methylation.parquet"/>
            <param name="region" value="GENE2"/>
            <param name="format" value="svg"/>
            <section name="annotation_options">
                <param name="genes" value="genes.gtf" ftype="gtf"/>
            </section>
            <output name="output" ftype="svg">
                <assert_contents>
                    <has_text text="GENE2"/>
                    <has_text text="Tumor"/>
                </assert_contents>
            </output>
        </test>
        <test expect_failure="true" expect_exit_code="65">
            <param name="result" value="methylation.parquet"/>
            <param name="region" value="GENE2"/>
            <expand macro="has_error" expression="“Region”: .*“Genes”"/>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Draws one place in the genome: the methylation levels and coverage of each group, the regions that
were called there, and the genes.

**Input**

Results of one study, and a region such as ``chr22:19,710,000-19,725,000``. With genes under
*Annotation*, a gene's name will do.

**Output**

One figure. Choose PDF or SVG to edit it for a paper. Galaxy does not display SVG, so download it.
    ]]></help>
    <expand macro="citations"/>
</tool>
