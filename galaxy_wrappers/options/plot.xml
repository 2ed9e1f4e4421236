<!-- Written by `make generate`; do not edit. -->
<macros>
    <xml name="options">
        <param argument="--region" type="text" optional="false" label="Region" help="CONTIG:START-END as a genome browser shows it, a whole contig, or a gene of “Genes”.">
            <validator type="empty_field"/>
            <expand macro="single_line_validator"/>
        </param>
        <param argument="--samples" type="data" format="tabular,csv,tsv,txt,xlsx,tabular.gz,gz" optional="true" label="Sample table" help="Gives the samples their groups and covariates. By default, the groups of the results."/>
        <yield name="files"/>
        <param argument="--format" type="select" label="Format" help="Format of the figure.">
            <option value="png" selected="true">PNG</option>
            <option value="pdf">PDF</option>
            <option value="svg">SVG</option>
        </param>
        <section name="annotation_options" title="Annotation" expanded="true">
            <param argument="--genes" type="data" format="gtf,gtf.gz,gff3,gff3.gz,gff,bed,interval,tabular" optional="true" label="Genes" help="Gene models as GTF, GFF3, BED6 or BED12, for the same genome build."/>
            <param argument="--promoter-upstream" type="integer" value="2000" min="0" max="1000000" label="Promoter: bases before the gene start" help="A promoter begins this many bases before the transcription start."/>
            <param argument="--promoter-downstream" type="integer" value="500" min="1" max="1000000" label="Promoter: bases after the gene start" help="A promoter ends this many bases after the transcription start."/>
            <yield name="annotation_options"/>
        </section>
        <section name="outputs_options" title="Outputs">
            <param argument="--min-evidence" type="float" value="0.1" min="0" max="1" label="Lowest evidence of a level" help="Leave out levels whose evidence is lower: they come from the prior, not from the sample's reads. 0 keeps all levels."/>
            <yield name="outputs_options"/>
        </section>
    </xml>
    <token name="@OPTIONS@"><![CDATA[
#set $form['region'] = $region
#set $form['samples'] = $samples
#set $form['format'] = $format
#set $form['genes'] = $annotation_options.genes
#set $form['promoter_upstream'] = $annotation_options.promoter_upstream
#set $form['promoter_downstream'] = $annotation_options.promoter_downstream
#set $form['min_evidence'] = $outputs_options.min_evidence
    ]]></token>
</macros>
