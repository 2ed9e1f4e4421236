<!-- Written by `make generate`; do not edit. -->
<macros>
    <xml name="options">
        <param argument="--counts" type="data" format="parquet" optional="true" label="Normalised counts" help="Required. Output of “methquant qsea normalize”."/>
        <param argument="--profiles" type="data" format="parquet" optional="true" label="Enrichment profiles" help="Output of “methquant qsea calibrate”. Only “Methylation atlas” needs it."/>
        <yield name="files"/>
        <section name="liquid_biopsy_options" title="Liquid biopsy" expanded="true">
            <param argument="--reference-counts" type="data" format="parquet" optional="true" label="Reference samples for deconvolution" help="The “Normalised counts” of samples in at least two groups, such as tumours and normals. Gives each sample's fraction of each group."/>
            <param argument="--atlas" type="data" format="tabular,csv,tsv,txt,xlsx,tabular.gz,gz" optional="true" label="Methylation atlas" help="Table of chrom, start, end and a column of beta values per cell type. Gives each sample's fraction of each cell type."/>
            <param argument="--background-group" type="text" optional="true" label="Background group of the reference" help="The group that the others are mixed into. By default, the one named like 'normal' or 'control', or else the largest.">
                <expand macro="single_line_validator"/>
            </param>
            <yield name="liquid_biopsy_options"/>
        </section>
    </xml>
    <token name="@OPTIONS@"><![CDATA[
#set $form['counts'] = $counts
#set $form['profiles'] = $profiles
#set $form['reference_counts'] = $liquid_biopsy_options.reference_counts
#set $form['atlas'] = $liquid_biopsy_options.atlas
#set $form['background_group'] = $liquid_biopsy_options.background_group
    ]]></token>
</macros>
