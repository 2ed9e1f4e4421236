<!-- Written by `make generate`; do not edit. -->
<macros>
    <xml name="options">
        <param argument="--counts" type="data" format="parquet,tabular,csv,tsv,txt,xlsx,tabular.gz,gz" optional="true" label="Counts or other features" help="Required. Output of “methquant qsea normalize”, or a table of chrom, start, end and a column per sample."/>
        <param argument="--model" type="data" format="parquet" optional="true" label="Classifier" help="Required. The “Classifier” of “methquant qsea train”."/>
        <param argument="--fragment-features" type="data" format="tabular,csv,tsv,txt,xlsx,tabular.gz,gz" optional="true" label="Fragment features" help="Output of “methquant qsea fragments”, as further features. Give it to both train and predict."/>
        <yield name="files"/>
    </xml>
    <token name="@OPTIONS@"><![CDATA[
#set $form['counts'] = $counts
#set $form['model'] = $model
#set $form['fragment_features'] = $fragment_features
    ]]></token>
</macros>
