<tool id="methquant_qsea_train" name="methquant qsea train" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>trains and cross-validates a classifier</description>
    <macros>
        <import>macros.xml</import>
        <import>options/qsea_train.xml</import>
    </macros>
    <expand macro="requirements"/>
    <command><![CDATA[
@METHQUANT@ qsea train @THREADS@
    --outdir results/classifier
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
        <expand macro="output" name="cross_validation" format="tabular" file="classifier/cross_validation.tsv" label="Cross-validated probabilities"/>
        <expand macro="output" name="model" format="parquet" file="classifier/model.parquet" label="Classifier"/>
        <expand macro="output" name="performance" format="tabular" file="classifier/performance.tsv" label="Classifier performance"/>
    </outputs>
    <tests>
        <test expect_num_outputs="3">
            <param name="counts" value="cohort.parquet"/>
            <param name="samples" value="cohort.csv"/>
            <section name="cross_validation_options">
                <param name="folds" value="2"/>
                <param name="permutations" value="1"/>
            </section>
            <output name="performance" ftype="tabular">
                <assert_contents>
                    <has_text_matching expression="\nTumor\tall\tall\t4\t4\t(1\t|0\.[89])"/>
                </assert_contents>
            </output>
        </test>
        <test expect_failure="true" expect_exit_code="65">
            <param name="counts" value="cohort.parquet"/>
            <param name="samples" value="cohort.csv"/>
            <param name="label_column" value="diagnosis"/>
            <expand macro="has_error" expression=".*'diagnosis'"/>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Trains a classifier of samples, and measures it by nested cross-validation, in which the samples of
one patient stay in one fold. For research use only.

**Input**

Normalised counts with at least three patients in each class, and a table that gives the classes.

@SAMPLE_TABLE_HELP@

**Outputs**

- **Classifier performance**: the area under the ROC curve (``auc``) with its interval, and the same
  for permuted labels, which is the level of chance.
- **Classifier**: for *methquant qsea predict*.
- **Cross-validated probabilities**: each sample's probabilities from the fold that held it out.
    ]]></help>
    <expand macro="citations"/>
</tool>
