<!-- Written by `make generate`; do not edit. -->
<macros>
    <xml name="options">
        <param argument="--counts" type="data" format="parquet,tabular,csv,tsv,txt,xlsx,tabular.gz,gz" optional="true" label="Counts or other features" help="Required. Output of “methquant qsea normalize”, or a table of chrom, start, end and a column per sample."/>
        <param argument="--samples" type="data" format="tabular,csv,tsv,txt,xlsx,tabular.gz,gz" optional="true" label="Sample table" help="Required. A row per training sample, with the columns sample_name and group. Other columns are checked for confounding with the classes."/>
        <param argument="--fragment-features" type="data" format="tabular,csv,tsv,txt,xlsx,tabular.gz,gz" optional="true" label="Fragment features" help="Output of “methquant qsea fragments”, as further features. Give it to both train and predict."/>
        <yield name="files"/>
        <param argument="--label-column" type="text" value="group" optional="false" label="Column of classes" help="The table column that the classifier predicts.">
            <validator type="empty_field"/>
            <expand macro="single_line_validator"/>
        </param>
        <section name="cross_validation_options" title="Cross-validation">
            <param argument="--patient-column" type="text" optional="true" label="Column of patients" help="Samples of one patient stay in one fold. By default, a column named patient, donor or subject.">
                <expand macro="single_line_validator"/>
            </param>
            <param argument="--batch-column" type="text" optional="true" label="Column of batches" help="Hold out whole batches, to measure performance on a batch that was not trained on.">
                <expand macro="single_line_validator"/>
            </param>
            <param argument="--folds" type="integer" value="5" min="2" max="100" label="Folds" help="Outer folds of the nested cross-validation."/>
            <param argument="--permutations" type="integer" value="20" min="0" max="10000" label="Label permutations" help="Repeats of the whole validation on permuted labels, which give the chance baseline."/>
            <param argument="--seed" type="integer" value="1" min="0" max="2147483647" label="Random seed" help="Seeds the folds and the permutations."/>
            <yield name="cross_validation_options"/>
        </section>
    </xml>
    <token name="@OPTIONS@"><![CDATA[
#set $form['counts'] = $counts
#set $form['samples'] = $samples
#set $form['fragment_features'] = $fragment_features
#set $form['label_column'] = $label_column
#set $form['patient_column'] = $cross_validation_options.patient_column
#set $form['batch_column'] = $cross_validation_options.batch_column
#set $form['folds'] = $cross_validation_options.folds
#set $form['permutations'] = $cross_validation_options.permutations
#set $form['seed'] = $cross_validation_options.seed
    ]]></token>
</macros>
