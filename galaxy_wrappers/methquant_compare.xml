<tool id="methquant_compare" name="methquant compare" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>checks levels against bisulfite data or gene expression</description>
    <macros>
        <import>macros.xml</import>
        <import>options/compare.xml</import>
    </macros>
    <expand macro="requirements"/>
    <command><![CDATA[
@METHQUANT@ compare @THREADS@
    --output results/comparison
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
        <expand macro="output" name="agreement" format="tabular" file="comparison/agreement.tsv" label="Agreement with bisulfite data">
            <filter>bisulfite</filter>
        </expand>
        <expand macro="output" name="expression_links" format="tabular" file="comparison/expression.tsv" label="Methylation against expression">
            <filter>other_measurements_options['expression']</filter>
        </expand>
    </outputs>
    <tests>
        <test expect_num_outputs="1">
            <param name="methylation" value="methylation.parquet"/>
            <param name="bisulfite" value="P1T.calls.parquet"/>
            <output name="agreement" ftype="tabular">
                <assert_contents>
                    <expand macro="has_agreement"/>
                </assert_contents>
            </output>
        </test>
        <test expect_num_outputs="1">
            <param name="methylation" value="methylation.parquet"/>
            <expand macro="test_expression"/>
            <output name="expression_links" ftype="tabular">
                <assert_contents>
                    <expand macro="has_silenced_gene"/>
                </assert_contents>
            </output>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Compares the levels from *methquant qsea methylation* with other measurements of the same samples.

**Input**

Bisulfite calls from *methquant oxbs import*, under the same sample names. Or a table of gene
expression, with a gene in its first column and a column per sample, together with the genes'
annotation. You may give both.

**Outputs**

The agreement with bisulfite data, per sample: Spearman's correlation (1 is perfect) and the root
mean square error (0 is perfect).

The correlation of each promoter's methylation with its gene's expression. A negative one means that
the gene is expressed less where its promoter is methylated.
    ]]></help>
    <expand macro="citations"/>
</tool>
