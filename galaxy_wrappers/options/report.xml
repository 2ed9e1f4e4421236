<!-- Written by `make generate`; do not edit. -->
<macros>
    <xml name="options">
        <param argument="--samples" type="data" format="tabular,csv,tsv,txt,xlsx,tabular.gz,gz" optional="true" label="Sample table" help="Gives the samples their groups and covariates. By default, the groups of the results."/>
        <yield name="files"/>
        <section name="outputs_options" title="Outputs">
            <param argument="--title" type="text" optional="true" label="Report title" help="The study's name, to head the report.">
                <expand macro="single_line_validator"/>
            </param>
            <repeat name="excluded_sample_list" title="Excluded samples" help="The name of a sample that was left out before the analysis, for the report to list.">
                <param argument="--excluded-sample" type="text" optional="true" label="Excluded samples">
                    <expand macro="single_line_validator"/>
                </param>
            </repeat>
            <param argument="--min-evidence" type="float" value="0.1" min="0" max="1" label="Lowest evidence of a level" help="Leave out levels whose evidence is lower: they come from the prior, not from the sample's reads. 0 keeps all levels."/>
            <param argument="--figure-format" type="select" label="Figure format" help="Format of the files in “Figures”.">
                <option value="svg" selected="true">SVG</option>
                <option value="png">PNG</option>
                <option value="pdf">PDF</option>
            </param>
            <yield name="outputs_options"/>
        </section>
    </xml>
    <token name="@OPTIONS@"><![CDATA[
#set $form['samples'] = $samples
#set $form['title'] = $outputs_options.title
#set $form['excluded_sample'] = [item['excluded_sample'] for item in $outputs_options.excluded_sample_list]
#set $form['min_evidence'] = $outputs_options.min_evidence
#set $form['figure_format'] = $outputs_options.figure_format
    ]]></token>
</macros>
