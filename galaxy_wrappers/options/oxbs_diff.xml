<!-- Written by `make generate`; do not edit. -->
<macros>
    <xml name="options">
        <param argument="--levels" type="data" format="parquet" optional="true" label="5mC and 5hmC levels" help="Required. The output of “methquant oxbs estimate”."/>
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
        <param argument="--global-5hmc" type="select" label="Test sites against global 5hmC" help="relative tests departures from each sample's global 5hmC, which unequal oxidation also changes; absolute tests plain differences. auto is relative where oxidation is neither measured nor stated, and there are at least 200 sites.">
            <option value="auto" selected="true">auto</option>
            <option value="relative">relative</option>
            <option value="absolute">absolute</option>
        </param>
        <param argument="--allow-subset" type="boolean" truevalue="true" falsevalue="false" checked="false" label="Analyse a subset of the samples" help="Leave out data that have no row in the sample table. Without this, they stop the stage."/>
        <section name="regions_options" title="Regions">
            <param argument="--merge-gap" type="integer" value="1000" min="0" max="1000000000" label="Gap within a region" help="The largest distance, in bases, between neighbouring sites or windows of one region."/>
            <yield name="regions_options"/>
        </section>
    </xml>
    <token name="@OPTIONS@"><![CDATA[
#set $form['levels'] = $levels
#set $form['design'] = $design
#set $form['contrast'] = [item['contrast'] for item in $contrast_list]
#set $form['fdr'] = $fdr
#set $form['global_5hmc'] = $global_5hmc
#set $form['allow_subset'] = $allow_subset
#set $form['merge_gap'] = $regions_options.merge_gap
    ]]></token>
</macros>
