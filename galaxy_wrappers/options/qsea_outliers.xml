<!-- Written by `make generate`; do not edit. -->
<macros>
    <xml name="options">
        <param argument="--counts" type="data" format="parquet" optional="true" label="Normalised counts" help="Required. Output of “methquant qsea normalize”."/>
        <param argument="--methylation" type="data" format="parquet" optional="true" label="Methylation levels" help="Required. Output of “methquant qsea methylation”."/>
        <param argument="--panel" type="data" format="parquet" optional="true" label="Panel of normals" help="Required. Output of “methquant qsea panel”."/>
        <yield name="files"/>
        <param argument="--fdr" type="float" value="0.05" min="0" max="1" label="False discovery rate" help="The expected fraction of calls that are false."/>
        <section name="liquid_biopsy_options" title="Liquid biopsy" expanded="true">
            <param argument="--min-outlier-delta" type="float" value="0.1" min="0" max="1" label="Smallest difference of an outlier region" help="The least difference in beta value between a sample and the panel."/>
            <yield name="liquid_biopsy_options"/>
        </section>
    </xml>
    <token name="@OPTIONS@"><![CDATA[
#set $form['counts'] = $counts
#set $form['methylation'] = $methylation
#set $form['panel'] = $panel
#set $form['fdr'] = $fdr
#set $form['min_outlier_delta'] = $liquid_biopsy_options.min_outlier_delta
    ]]></token>
</macros>
