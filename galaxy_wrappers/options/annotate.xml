<!-- Written by `make generate`; do not edit. -->
<macros>
    <xml name="options">
        <param argument="--regions" type="data" format="tabular,csv,tsv,txt,xlsx,bed,interval" optional="true" label="Regions" help="Required. The regions of one comparison, from “methquant qsea dmr” or “methquant oxbs diff”, or any BED file."/>
        <param argument="--tests" type="data" format="parquet" optional="true" label="Tested windows or sites" help="The tests of the same comparison: the background for “Feature enrichment”."/>
        <yield name="files"/>
        <section name="annotation_options" title="Annotation" expanded="true">
            <param argument="--genes" type="data" format="gtf,gtf.gz,gff3,gff3.gz,gff,bed,interval,tabular" optional="true" label="Genes" help="Gene models as GTF, GFF3, BED6 or BED12, for the same genome build."/>
            <param argument="--islands" type="data" format="bed,interval,tabular" optional="true" label="CpG islands" help="BED file of CpG islands. Without it, they are found in the genome's sequence."/>
            <param argument="--features" type="data" format="bed,interval,tabular" multiple="true" optional="true" label="Other features" help="BED file of feature sets, such as binding sites; column 4 names each row's set."/>
            <param argument="--gene-sets" type="data" format="tabular,csv,tsv,txt,xlsx" optional="true" label="Gene sets" help="GMT file of gene sets, such as pathways, to test for enrichment. It needs “Genes”."/>
            <param argument="--promoter-upstream" type="integer" value="2000" min="0" max="1000000" label="Promoter: bases before the gene start" help="A promoter begins this many bases before the transcription start."/>
            <param argument="--promoter-downstream" type="integer" value="500" min="1" max="1000000" label="Promoter: bases after the gene start" help="A promoter ends this many bases after the transcription start."/>
            <yield name="annotation_options"/>
        </section>
    </xml>
    <token name="@OPTIONS@"><![CDATA[
#set $form['regions'] = $regions
#set $form['tests'] = $tests
#set $form['genes'] = $annotation_options.genes
#set $form['islands'] = $annotation_options.islands
#set $form['features'] = $annotation_options.features
#set $form['gene_sets'] = $annotation_options.gene_sets
#set $form['promoter_upstream'] = $annotation_options.promoter_upstream
#set $form['promoter_downstream'] = $annotation_options.promoter_downstream
    ]]></token>
</macros>
