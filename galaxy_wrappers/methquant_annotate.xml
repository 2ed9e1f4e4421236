<tool id="methquant_annotate" name="methquant annotate" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>adds genes, CpG islands and other features to regions</description>
    <macros>
        <import>macros.xml</import>
        <import>options/annotate.xml</import>
    </macros>
    <expand macro="requirements"/>
    <command><![CDATA[
@METHQUANT@ annotate @THREADS@
    --output results/regions.tsv
    #if $tests
        --enrichment results/enrichment.tsv
    #end if
    #if $tests and $annotation_options.genes
        --gene-summary results/genes.tsv
    #end if
    #if $annotation_options.gene_sets
        --gene-set-enrichment results/gene_sets.tsv
    #end if
    ]]></command>
    <configfiles>
        <configfile name="job"><![CDATA[
@INIT_JOB@
@OPTIONS@
#set $form['genome'] = @GENOME@
@WRITE_JOB@
        ]]></configfile>
    </configfiles>
    <inputs>
        <expand macro="options">
            <token name="files">
                <expand macro="optional_reference" use="CpG islands are found in its sequence, unless you give them under Annotation."/>
            </token>
        </expand>
        <!-- A workflow connects each output, also when it is run without genes or gene sets. -->
        <param name="keep_empty_outputs" type="hidden" value="false"/>
    </inputs>
    <outputs>
        <expand macro="output_on_reference" name="output" format="tabular" file="regions.tsv" label="Annotated regions"/>
        <expand macro="output_on_reference" name="enrichment" format="tabular" file="enrichment.tsv" label="Feature enrichment">
            <filter>tests</filter>
        </expand>
        <expand macro="output_on_reference" name="gene_summary" format="tabular" file="genes.tsv" label="Gene summary">
            <filter>(tests and annotation_options['genes']) or keep_empty_outputs == 'true'</filter>
        </expand>
        <expand macro="output_on_reference" name="gene_set_enrichment" format="tabular" file="gene_sets.tsv" label="Gene set enrichment">
            <filter>annotation_options['gene_sets'] or keep_empty_outputs == 'true'</filter>
        </expand>
    </outputs>
    <tests>
        <test expect_num_outputs="1">
            <param name="regions" value="islands.bed"/>
            <section name="annotation_options">
                <param name="genes" value="genes.gtf" ftype="gtf"/>
            </section>
            <output name="output" ftype="tabular">
                <assert_contents>
                    <has_text_matching expression="\nchr1\t11857\t12879\tpromoter\tGENE1\t"/>
                </assert_contents>
            </output>
        </test>
        <test expect_num_outputs="1">
            <param name="regions" value="islands.bed"/>
            <section name="annotation_options">
                <param name="genes" value="genes.gtf" ftype="gtf"/>
                <param name="promoter_upstream" value="0"/>
            </section>
            <assert_stdout>
                <has_text text="--promoter-upstream 0"/>
            </assert_stdout>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Says where each region lies: its nearest gene, whether it is in a promoter, exon or intron, and
which CpG islands and other features it touches. Given the tested windows or sites too, it asks
whether hypermethylated and hypomethylated regions favour any of these features.

**Input**

Regions from *methquant qsea dmr* or *methquant oxbs diff*, or any BED file. Choose both collections
of those tools, regions and tests, to annotate every comparison. Genes and other features go under
*Annotation*, and must be of the same genome build.

**Outputs**

The regions with further columns, and a table of enrichment with a row for each feature set and
direction of change. With genes and tests, a summary of each gene that overlaps a region. With gene
sets (a GMT file) too, the over-representation of each set among those genes.
    ]]></help>
    <expand macro="citations"/>
</tool>
