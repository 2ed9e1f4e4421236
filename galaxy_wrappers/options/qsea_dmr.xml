<!-- Written by `make generate`; do not edit. -->
<macros>
    <xml name="options">
        <yield name="files"/>
        <param argument="--design" type="text" value="~ group" optional="false" label="Design formula" help="Columns of the sample table that explain methylation, such as '~ patient + group'.">
            <validator type="empty_field"/>
            <expand macro="single_line_validator"/>
        </param>
        <repeat name="contrast_list" title="Comparison" help="COLUMN:TESTED:REFERENCE, such as group:Tumor:Normal, or a numeric column such as age. Two groups need none. For an interaction, join two with *, such as group*hours. Required for more than 6 groups without a control group.">
            <param argument="--contrast" type="text" optional="true" label="Comparison">
                <expand macro="single_line_validator"/>
            </param>
        </repeat>
        <param argument="--fdr" type="float" value="0.05" min="0" max="1" label="False discovery rate" help="The expected fraction of calls that are false."/>
        <param argument="--min-delta-beta" type="float" value="0.0" min="0" max="1" label="Smallest change of a region" help="Report only regions whose beta value changes by at least this much."/>
        <param argument="--published" type="boolean" truevalue="true" falsevalue="false" checked="false" label="Use the published QSEA statistics" help="Give the numbers of the QSEA paper and its R package, in place of the default models."/>
        <section name="assay_options" title="Assay">
            <param argument="--chip" type="boolean" truevalue="true" falsevalue="false" checked="false" label="ChIP-seq mode" help="The pull-down does not depend on methylation: test counts corrected for copy number, and estimate no background, enrichment profile or levels."/>
            <yield name="assay_options"/>
        </section>
        <section name="outputs_options" title="Outputs">
            <param argument="--min-evidence" type="float" value="0.1" min="0" max="1" label="Lowest evidence of a level" help="Leave out levels whose evidence is lower: they come from the prior, not from the sample's reads. 0 keeps all levels."/>
            <yield name="outputs_options"/>
        </section>
    </xml>
    <token name="@OPTIONS@"><![CDATA[
#set $form['design'] = $design
#set $form['contrast'] = [item['contrast'] for item in $contrast_list]
#set $form['fdr'] = $fdr
#set $form['min_delta_beta'] = $min_delta_beta
#set $form['published'] = $published
#set $form['chip'] = $assay_options.chip
#set $form['min_evidence'] = $outputs_options.min_evidence
    ]]></token>
</macros>
