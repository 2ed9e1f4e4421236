<!-- Written by `make generate`; do not edit. -->
<macros>
    <xml name="options">
        <param argument="--samples" type="data" format="tabular,csv,tsv,txt,xlsx,tabular.gz,gz" optional="true" label="Sample table" help="Required. A row per sample, with the columns sample_name and group; sex, if known, sets the copies of X and Y."/>
        <param argument="--library" type="data" format="parquet" multiple="true" optional="true" label="Counted libraries" help="Required. An enriched library from “methquant qsea count”."/>
        <yield name="files"/>
        <section name="liquid_biopsy_options" title="Liquid biopsy" expanded="true">
            <param argument="--fragment-bin" type="integer" value="5000000" min="1000" max="10000000000" label="Bin of the fragment features" help="Width in bases. Use a multiple of the “Bin size for copy number” (section Copy number) of “methquant qsea count”."/>
            <yield name="liquid_biopsy_options"/>
        </section>
    </xml>
    <token name="@OPTIONS@"><![CDATA[
#set $form['samples'] = $samples
#set $form['library'] = $library
#set $form['fragment_bin'] = $liquid_biopsy_options.fragment_bin
    ]]></token>
</macros>
