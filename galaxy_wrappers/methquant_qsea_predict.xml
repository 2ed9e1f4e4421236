<tool id="methquant_qsea_predict" name="methquant qsea predict" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>classifies new samples</description>
    <macros>
        <import>macros.xml</import>
        <import>options/qsea_predict.xml</import>
    </macros>
    <expand macro="requirements"/>
    <command><![CDATA[
@METHQUANT@ qsea predict @THREADS@
    --output results/predictions.tsv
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
        <expand macro="output" name="output" format="tabular" file="predictions.tsv" label="Predictions"/>
    </outputs>
    <tests>
        <test expect_num_outputs="1">
            <param name="counts" value="counts.parquet"/>
            <param name="model" value="model.parquet"/>
            <output name="output" ftype="tabular">
                <assert_contents>
                    <has_text_matching expression="\nP1N\t.*\tNormal\n"/>
                    <has_text_matching expression="\nP2T\t.*\tTumor\n"/>
                </assert_contents>
            </output>
        </test>
        <test expect_failure="true" expect_exit_code="65">
            <param name="counts" value="counts.parquet"/>
            <expand macro="has_error" expression="choose a data set for “Classifier”"/>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Applies a classifier from *methquant qsea train* to new samples. For research use only.

**Input**

Normalised counts on the same windows as the training samples, and the classifier. If it was trained
with fragment features, give those of the new samples too.

**Output**

A row per sample, with the probability of each class.
    ]]></help>
    <expand macro="citations"/>
</tool>
