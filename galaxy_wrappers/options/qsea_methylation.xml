<!-- Written by `make generate`; do not edit. -->
<macros>
    <xml name="options">
        <param argument="--counts" type="data" format="parquet" optional="true" label="Normalised counts" help="Required. Output of “methquant qsea normalize”."/>
        <param argument="--profiles" type="data" format="parquet" optional="true" label="Enrichment profiles" help="Required. Output of “methquant qsea calibrate”."/>
        <yield name="files"/>
        <param argument="--published" type="boolean" truevalue="true" falsevalue="false" checked="false" label="Use the published QSEA statistics" help="Give the numbers of the QSEA paper and its R package, in place of the default models."/>
        <section name="liquid_biopsy_options" title="Liquid biopsy">
            <param argument="--panel" type="data" format="parquet" optional="true" label="Panel of normals" help="Output of “methquant qsea panel”. Each sample is then analysed alone against it, so that its results are the same in any batch."/>
            <yield name="liquid_biopsy_options"/>
        </section>
        <section name="outputs_options" title="Outputs">
            <param argument="--per-cpg" type="boolean" truevalue="true" falsevalue="false" checked="false" label="Levels at single CpGs" help="Also give a level and an interval for each CpG in the windows. Needs the genome."/>
            <yield name="outputs_options"/>
        </section>
    </xml>
    <token name="@OPTIONS@"><![CDATA[
#set $form['counts'] = $counts
#set $form['profiles'] = $profiles
#set $form['published'] = $published
#set $form['panel'] = $liquid_biopsy_options.panel
#set $form['per_cpg'] = $outputs_options.per_cpg
    ]]></token>
</macros>
