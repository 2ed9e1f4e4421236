<!-- Written by `make generate`; do not edit. -->
<macros>
    <xml name="options">
        <param argument="--library" type="data" format="parquet" multiple="true" optional="true" label="Counted libraries" help="An enriched library from “methquant qsea count”."/>
        <param argument="--input-library" type="data" format="parquet" multiple="true" optional="true" label="Counted input libraries" help="An input library from “methquant qsea count”, under the name of its sample."/>
        <yield name="files"/>
        <param argument="--published" type="boolean" truevalue="true" falsevalue="false" checked="false" label="Use the published QSEA statistics" help="Give the numbers of the QSEA paper and its R package, in place of the default models."/>
        <param argument="--allow-subset" type="boolean" truevalue="true" falsevalue="false" checked="false" label="Analyse a subset of the samples" help="Leave out libraries that have no row in the sample table, and list them in the report."/>
        <section name="assay_options" title="Assay">
            <param argument="--chip" type="boolean" truevalue="true" falsevalue="false" checked="false" label="ChIP-seq mode" help="The pull-down does not depend on methylation: test counts corrected for copy number, and estimate no background, enrichment profile or levels."/>
            <yield name="assay_options"/>
        </section>
        <section name="copy_number_options" title="Copy number">
            <conditional name="cnv_choice">
                <param name="source" type="select" label="Copy-number calls">
                    <option value="unset">Estimate them from the reads</option>
                    <option value="file">Take them from my history</option>
                    <option value="none">None: every copy number is normal</option>
                </param>
                <when value="unset"/>
                <when value="file">
                    <param argument="--cnv" type="data" format="tabular,csv,tsv,txt,xlsx,tabular.gz,gz" optional="true" label="Copy-number calls" help="Required. Calls to use as they are: chrom, start, end and a log2 ratio per sample, or a SEG file. 'none' takes every copy number as normal."/>
                </when>
                <when value="none">
                    <param name="cnv" type="hidden" value="none"/>
                </when>
            </conditional>
            <repeat name="normal_group_list" title="Group with normal copy number" help="The group that others are measured against. By default, groups named like 'normal' or 'control'; with none, GC content gives the baseline.">
                <param argument="--normal-group" type="text" optional="true" label="Group with normal copy number">
                    <expand macro="single_line_validator"/>
                </param>
            </repeat>
            <yield name="copy_number_options"/>
        </section>
    </xml>
    <token name="@OPTIONS@"><![CDATA[
#set $form['library'] = $library
#set $form['input_library'] = $input_library
#set $form['published'] = $published
#set $form['allow_subset'] = $allow_subset
#set $form['chip'] = $assay_options.chip
#set $form['cnv'] = $copy_number_options.cnv_choice.get('cnv')
#set $required['cnv'] = $copy_number_options.cnv_choice.source == 'file'
#set $form['normal_group'] = [item['normal_group'] for item in $copy_number_options.normal_group_list]
    ]]></token>
</macros>
