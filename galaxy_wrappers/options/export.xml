<!-- Written by `make generate`; do not edit. -->
<macros>
    <xml name="options">
        <param argument="--samples" type="data" format="tabular,csv,tsv,txt,xlsx,tabular.gz,gz" optional="true" label="Sample table" help="Gives the samples their groups and covariates. By default, the groups of the results."/>
        <param argument="--regions" type="data" format="bed,interval,tabular,csv,tsv,txt,xlsx" optional="true" label="Regions" help="BED file or array manifest: one row of values for each of its regions or probes, in place of every window or site."/>
        <yield name="files"/>
        <param argument="--value" type="select" multiple="true" optional="true" label="Values" help="What to write. beta is the beta value, lower and upper its credible interval, and evidence how much it depends on the reads; nrpm and nrpkm are corrected for library factor and copy number; rms is the relative score of MEDIPS; depth is the mean of a sample's bisulfite libraries; change is each comparison's effect. By default, the main values of the results.">
            <option value="beta">Beta value</option>
            <option value="lower">Lower bound of the credible interval</option>
            <option value="upper">Upper bound of the credible interval</option>
            <option value="evidence">Evidence: how much the reads say</option>
            <option value="counts">Fragment counts</option>
            <option value="rpm">Reads per million (rpm)</option>
            <option value="rpkm">Reads per kilobase and million (rpkm)</option>
            <option value="nrpm">Normalised rpm (nrpm)</option>
            <option value="nrpkm">Normalised rpkm (nrpkm)</option>
            <option value="rms">Relative methylation score (rms)</option>
            <option value="cpg_density">CpG density</option>
            <option value="5mc">5mC level</option>
            <option value="5hmc">5hmC level</option>
            <option value="5mc_lower">Lower bound of the 5mC interval</option>
            <option value="5mc_upper">Upper bound of the 5mC interval</option>
            <option value="5hmc_lower">Lower bound of the 5hmC interval</option>
            <option value="5hmc_upper">Upper bound of the 5hmC interval</option>
            <option value="depth">Read depth</option>
            <option value="change">Change in each comparison</option>
        </param>
        <section name="outputs_options" title="Outputs">
            <param argument="--min-evidence" type="float" value="0.1" min="0" max="1" label="Lowest evidence of a level" help="Leave out levels whose evidence is lower: they come from the prior, not from the sample's reads. 0 keeps all levels."/>
            <yield name="outputs_options"/>
        </section>
        <section name="samples_options" title="Samples">
            <repeat name="only_list" title="Only these samples" help="A sample to write. By default, all.">
                <param argument="--only" type="text" optional="true" label="Only these samples">
                    <expand macro="single_line_validator"/>
                </param>
            </repeat>
            <param argument="--group-means" type="boolean" truevalue="true" falsevalue="false" checked="false" label="Group means" help="Write each group in place of its samples."/>
            <yield name="samples_options"/>
        </section>
    </xml>
    <token name="@OPTIONS@"><![CDATA[
#set $form['samples'] = $samples
#set $form['regions'] = $regions
#set $form['value'] = $value
#set $form['min_evidence'] = $outputs_options.min_evidence
#set $form['only'] = [item['only'] for item in $samples_options.only_list]
#set $form['group_means'] = $samples_options.group_means
    ]]></token>
</macros>
