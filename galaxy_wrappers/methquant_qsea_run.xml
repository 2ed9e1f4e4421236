<tool id="methquant_qsea_run" name="methquant qsea run" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>the whole MeDIP-seq or MBD-seq analysis in one form</description>
    <macros>
        <import>macros.xml</import>
        <import>options/qsea_run.xml</import>
    </macros>
    <expand macro="requirements"/>
    <command><![CDATA[
@METHQUANT@ qsea run @THREADS@
    --outdir results
    ]]></command>
    <configfiles>
        <configfile name="job"><![CDATA[
@INIT_JOB@
@OPTIONS@
#set $form['samples'] = $groups.get('samples')
#set $form['genome'] = @GENOME@
#set $form['counts'] = $data.get('counts')
#set $required['counts'] = $data.source == 'table'
#set $required['genome'] = $data.source == 'reads'
#set $form['pdf_report'] = True
#set $form['excluded_sample'] = None
#set $required['samples'] = $groups.source == 'table'
#set $sheet['groups'] = $groups.source
#set $sheet['elements'] = $data.get('alignments')
#set $sheet['required_columns'] = ['file_name'] if $data.source == 'reads' else []
#set $sheet['earlier'] = $data.get('earlier')
#set $sheet['allow_subset'] = $allow_subset
#set $sheet['files'] = {
    'file_name': $data.get('alignments'),
    'input_file': $data.get('input_alignments'),
    'bisulfite_file': $calibration_options.bisulfite_calls,
}
@WRITE_JOB@
        ]]></configfile>
    </configfiles>
    <inputs>
        <conditional name="data">
            <param name="source" type="select" label="Start from">
                <option value="reads">Aligned reads</option>
                <option value="table">A table of counts</option>
            </param>
            <when value="reads">
                <expand macro="enrichment_libraries"/>
                <expand macro="earlier_batches" output="Counted libraries"/>
            </when>
            <when value="table">
                <expand macro="count_table"/>
            </when>
        </conditional>
        <expand macro="groups_of_run"/>
        <expand macro="reference_for_reads"/>
        <expand macro="options">
            <token name="calibration_options">
                <expand macro="libraries" name="bisulfite_calls" formats="@CALL_FORMATS@" label="Bisulfite calls" help="Coverage files of some of the same samples, each named after its sample."/>
            </token>
        </expand>
    </inputs>
    <outputs>
        <expand macro="output_list" name="counted_libraries" format="parquet" directory="libraries" suffix="parquet" label="Counted libraries">
            <filter>data['source'] == 'reads'</filter>
        </expand>
        <expand macro="run_outputs" comparisons="dmr"/>
        <expand macro="output_on_reference" name="agreement" format="tabular" file="comparison/agreement.tsv" label="Agreement with bisulfite data">
            <filter>calibration_options['bisulfite_calls'] and not assay_options['chip']</filter>
        </expand>
        <expand macro="output_on_reference" name="expression_links" format="tabular" file="comparison/expression.tsv" label="Methylation against expression">
            <filter>other_measurements_options['expression'] and not assay_options['chip']</filter>
        </expand>
        <expand macro="output_list" name="outliers" format="tabular" directory="outliers" suffix="regions\.tsv" label="Outlier regions">
            <filter>liquid_biopsy_options['panel']</filter>
        </expand>
        <expand macro="output_on_reference" name="fractions" format="tabular" file="fractions.tsv" label="Fractions">
            <filter>liquid_biopsy_options['reference_counts'] or liquid_biopsy_options['atlas']</filter>
        </expand>
        <expand macro="output_on_reference" name="predictions" format="tabular" file="predictions.tsv" label="Predictions">
            <filter>liquid_biopsy_options['model']</filter>
        </expand>
        <expand macro="output_on_reference" name="fragment_features" format="tabular" file="fragment_features.tsv" label="Fragment features">
            <filter>liquid_biopsy_options['short_fragments']</filter>
        </expand>
        <expand macro="output_on_reference" name="cnv_table" format="tabular" file="cnv.tsv" label="Copy number">
            <filter>data['source'] == 'reads' or copy_number_options['cnv_choice']['source'] == 'file' or liquid_biopsy_options['panel']</filter>
        </expand>
        <expand macro="output_on_reference" name="libraries" format="tabular" file="libraries.tsv" label="Library table"/>
        <expand macro="run_report"/>
    </outputs>
    <tests>
        <test expect_num_outputs="3">
            <conditional name="data">
                <param name="source" value="table"/>
                <param name="counts" value="counts.tsv"/>
            </conditional>
            <expand macro="test_sample_table"/>
            <conditional name="reference">
                <param name="source" value="none"/>
            </conditional>
            <section name="outputs_options">
                <param name="no_tracks" value="true"/>
                <param name="no_report" value="true"/>
            </section>
            <output_collection name="comparisons" type="list" min="3">
                <element name="Tumor_vs_Normal.regions" ftype="tabular">
                    <assert_contents>
                        <expand macro="has_simulated_dmr"/>
                    </assert_contents>
                </element>
            </output_collection>
        </test>
        <test expect_num_outputs="12">
            <conditional name="data">
                <param name="alignments" value="@TEST_ALIGNMENTS@"/>
                <param name="input_alignments" value="P1N.input.bam,P1T.input.bam"/>
            </conditional>
            <expand macro="test_sample_table"/>
            <conditional name="reference">
                <param name="source" value="server"/>
                <param name="server_genome" value="simulated"/>
            </conditional>
            <param name="design" value="~ patient + group"/>
            <section name="calibration_options">
                <param name="bisulfite_calls" value="P1T.cov.gz" ftype="gz"/>
            </section>
            <section name="copy_number_options">
                <param name="cnv_window" value="50000"/>
            </section>
            <expand macro="test_expression"/>
            <output name="agreement" ftype="tabular">
                <assert_contents>
                    <expand macro="has_agreement"/>
                </assert_contents>
            </output>
            <output name="expression_links" ftype="tabular">
                <assert_contents>
                    <expand macro="has_silenced_gene"/>
                </assert_contents>
            </output>
            <output name="cnv_table" ftype="tabular">
                <assert_contents>
                    <expand macro="has_copy_number_gain"/>
                </assert_contents>
            </output>
        </test>
        <test expect_num_outputs="7">
            <conditional name="data">
                <param name="source" value="table"/>
                <param name="counts" value="counts.tsv"/>
            </conditional>
            <expand macro="test_sample_table"/>
            <conditional name="reference">
                <param name="source" value="none"/>
            </conditional>
            <section name="liquid_biopsy_options">
                <param name="panel" value="panel.parquet"/>
                <param name="reference_counts" value="cohort.parquet"/>
                <param name="model" value="model.parquet"/>
            </section>
            <section name="outputs_options">
                <param name="no_tracks" value="true"/>
                <param name="no_report" value="true"/>
            </section>
            <output_collection name="outliers" type="list" count="4"/>
            <output name="fractions" ftype="tabular">
                <assert_contents>
                    <has_text_matching expression="\nP1T\tTumor\t(1\t|0\.[7-9])"/>
                </assert_contents>
            </output>
            <output name="predictions" ftype="tabular">
                <assert_contents>
                    <has_text_matching expression="\nP2T\t.*\tTumor\n"/>
                </assert_contents>
            </output>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Turns MeDIP-seq, MBD-seq or cfMeDIP-seq reads into absolute methylation levels, and finds the
regions that differ between your groups. It counts fragments, corrects for copy number and CpG
density, checks each sample's quality, and writes a report and browser tracks.

For many large samples the *methquant QSEA* workflow is quicker: it counts them side by side.

**Input**

Aligned reads with a data set per sample, and the genome that they were aligned to.

@LIST_HELP@

@SAMPLE_TABLE_HELP@

If the data sets are not named after the samples, give their names in a column ``file_name`` (and
``input_file``). Several files of one sample go in one cell, with ``;`` between them. A column ``sex``
gives the copies of X and Y.

@DESIGN_HELP@

**Outputs**

- **Report**: read this first. It starts with the QC status of each sample.
- **Library table**: each sample's size, enrichment and QC status.
- **Copy number**: a log2 ratio per bin and sample.
- **Differential regions**: for each comparison the regions, the features that they are enriched in,
  and large hypomethylated blocks.
- **Agreement with bisulfite data** and **Methylation against expression**, if you gave such data
  under *Calibration* or *Other measurements*.
- **Outlier regions**, **Fractions** and **Predictions**, if you gave a panel of normals, a reference
  or a classifier under *Liquid biopsy*.
- **Counted libraries**: for *Earlier batches*, when you add samples later.
- **Browser tracks**: bigWig files for IGV or UCSC. Levels run from 0 to 1.
- **Data for other tools**: the levels of all windows, and more. Give this collection to
  *methquant export* for a table, or to *methquant plot* for a figure of one gene.

@DMR_HELP@

@REPORT_HELP@
    ]]></help>
    <expand macro="citations"/>
</tool>
