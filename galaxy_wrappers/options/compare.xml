<!-- Written by `make generate`; do not edit. -->
<macros>
    <xml name="options">
        <param argument="--methylation" type="data" format="parquet" optional="true" label="Methylation levels" help="Required. Output of “methquant qsea methylation”."/>
        <param argument="--bisulfite" type="data" format="parquet" multiple="true" optional="true" label="Bisulfite calls" help="Output of “methquant oxbs import” for a sample of the study, under the same sample name."/>
        <param argument="--samples" type="data" format="tabular,csv,tsv,txt,xlsx,tabular.gz,gz" optional="true" label="Sample table" help="Needed only to find the pairs of “Column that pairs samples”."/>
        <yield name="files"/>
        <section name="annotation_options" title="Annotation" expanded="true">
            <param argument="--genes" type="data" format="gtf,gtf.gz,gff3,gff3.gz,gff,bed,interval,tabular" optional="true" label="Genes" help="Gene models as GTF, GFF3, BED6 or BED12, for the same genome build."/>
            <param argument="--promoter-upstream" type="integer" value="2000" min="0" max="1000000" label="Promoter: bases before the gene start" help="A promoter begins this many bases before the transcription start."/>
            <param argument="--promoter-downstream" type="integer" value="500" min="1" max="1000000" label="Promoter: bases after the gene start" help="A promoter ends this many bases after the transcription start."/>
            <yield name="annotation_options"/>
        </section>
        <section name="other_measurements_options" title="Other measurements" expanded="true">
            <param argument="--expression" type="data" format="tabular,csv,tsv,txt,xlsx,tabular.gz,gz" optional="true" label="Gene expression" help="Table with a column of gene names or identifiers, and a column per sample, to correlate with the methylation of promoters. Needs “Genes”."/>
            <param argument="--pair-by" type="text" optional="true" label="Column that pairs samples" help="A column of the table, such as patient. Differences between samples that share its value are compared with the bisulfite data too.">
                <expand macro="single_line_validator"/>
            </param>
            <param argument="--min-calls" type="integer" value="20" min="1" label="Least bisulfite depth" help="Calls that a window needs to be compared with bisulfite data."/>
            <yield name="other_measurements_options"/>
        </section>
    </xml>
    <token name="@OPTIONS@"><![CDATA[
#set $form['methylation'] = $methylation
#set $form['bisulfite'] = $bisulfite
#set $form['samples'] = $samples
#set $form['genes'] = $annotation_options.genes
#set $form['promoter_upstream'] = $annotation_options.promoter_upstream
#set $form['promoter_downstream'] = $annotation_options.promoter_downstream
#set $form['expression'] = $other_measurements_options.expression
#set $form['pair_by'] = $other_measurements_options.pair_by
#set $form['min_calls'] = $other_measurements_options.min_calls
    ]]></token>
</macros>
