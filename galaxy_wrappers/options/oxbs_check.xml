<!-- Written by `make generate`; do not edit. -->
<macros>
    <xml name="options">
        <yield name="files"/>
        <param argument="--method" type="select" label="Method" help="mle is oxBS-MLE; subtract is the plain difference, which may be negative; oxybs is the likelihood of the OxyBS package.">
            <option value="mle" selected="true">oxBS-MLE</option>
            <option value="subtract">Subtraction (subtract)</option>
            <option value="oxybs">OxyBS</option>
        </param>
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
        <section name="chemistry_options" title="Chemistry">
            <param argument="--conversion" type="float" value="1.0" min="0.5" max="1" label="Conversion rate" help="The fraction of unmodified C (in TAPS, of the converted marks) that reads as T, where no control measures it."/>
            <param argument="--over-conversion" type="float" value="0.0" min="0" max="0.3" label="Over-conversion rate" help="The fraction of 5mC (in TAPS, of unmodified C) that reads as T, where no control measures it."/>
            <param argument="--oxidation" type="float" value="1.0" min="0.3" max="1" label="Oxidation rate" help="The fraction of 5hmC that is oxidised in oxBS, where no control measures it."/>
            <param argument="--control-purity" type="float" value="1.0" min="0.5" max="1" label="Purity of the 5hmC control" help="The fraction of the 5hmC control that is 5hmC; the rest is taken as unmodified C."/>
            <param argument="--allow-swapped" type="boolean" truevalue="true" falsevalue="false" checked="false" label="Trust the BS and oxBS labels" help="Go on even if a sample's BS and oxBS data look swapped or identical."/>
            <yield name="chemistry_options"/>
        </section>
        <section name="regions_options" title="Regions">
            <param argument="--window" type="integer" min="2" max="1000000000" optional="true" label="Window" help="Pool the sites in windows of this many bases, in place of a result for each site."/>
            <param argument="--merge-gap" type="integer" value="1000" min="0" max="1000000000" label="Gap within a region" help="The largest distance, in bases, between neighbouring sites or windows of one region."/>
            <yield name="regions_options"/>
        </section>
    </xml>
    <token name="@OPTIONS@"><![CDATA[
#set $form['method'] = $method
#set $form['design'] = $design
#set $form['contrast'] = [item['contrast'] for item in $contrast_list]
#set $form['fdr'] = $fdr
#set $form['global_5hmc'] = $global_5hmc
#set $form['conversion'] = $chemistry_options.conversion
#set $form['over_conversion'] = $chemistry_options.over_conversion
#set $form['oxidation'] = $chemistry_options.oxidation
#set $form['control_purity'] = $chemistry_options.control_purity
#set $form['allow_swapped'] = $chemistry_options.allow_swapped
#set $form['window'] = $regions_options.window
#set $form['merge_gap'] = $regions_options.merge_gap
    ]]></token>
</macros>
