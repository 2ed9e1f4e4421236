<!-- Written by `make generate`; do not edit. -->
<macros>
    <xml name="options">
        <yield name="files"/>
        <param argument="--window" type="integer" value="250" min="10" max="10000000" label="Window size" help="Width of the windows, in bases."/>
        <param argument="--design" type="text" value="~ group" optional="false" label="Design formula" help="Columns of the sample table that explain methylation, such as '~ patient + group'.">
            <validator type="empty_field"/>
            <expand macro="single_line_validator"/>
        </param>
        <repeat name="contrast_list" title="Comparison" help="COLUMN:TESTED:REFERENCE, such as group:Tumor:Normal, or a numeric column such as age. Two groups need none. For an interaction, join two with *, such as group*hours. Required for more than 6 groups without a control group.">
            <param argument="--contrast" type="text" optional="true" label="Comparison">
                <expand macro="single_line_validator"/>
            </param>
        </repeat>
        <param argument="--fdr" type="float" value="0.05" min="0" max="1" label="False discovery rate" help="The expected fraction of calls that are false."/>
        <param argument="--min-delta-beta" type="float" value="0.0" min="0" max="1" label="Smallest change of a region" help="Report only regions whose beta value changes by at least this much."/>
        <param argument="--published" type="boolean" truevalue="true" falsevalue="false" checked="false" label="Use the published QSEA statistics" help="Give the numbers of the QSEA paper and its R package, in place of the default models."/>
        <param argument="--allow-subset" type="boolean" truevalue="true" falsevalue="false" checked="false" label="Analyse a subset of the samples" help="Leave out libraries that have no row in the sample table, and list them in the report."/>
        <section name="annotation_options" title="Annotation">
            <param argument="--genes" type="data" format="gtf,gtf.gz,gff3,gff3.gz,gff,bed,interval,tabular" optional="true" label="Genes" help="Gene models as GTF, GFF3, BED6 or BED12, for the same genome build."/>
            <param argument="--islands" type="data" format="bed,interval,tabular" optional="true" label="CpG islands" help="BED file of CpG islands. Without it, they are found in the genome's sequence."/>
            <param argument="--features" type="data" format="bed,interval,tabular" multiple="true" optional="true" label="Other features" help="BED file of feature sets, such as binding sites; column 4 names each row's set."/>
            <param argument="--gene-sets" type="data" format="tabular,csv,tsv,txt,xlsx" optional="true" label="Gene sets" help="GMT file of gene sets, such as pathways, to test for enrichment. It needs “Genes”."/>
            <param argument="--promoter-upstream" type="integer" value="2000" min="0" max="1000000" label="Promoter: bases before the gene start" help="A promoter begins this many bases before the transcription start."/>
            <param argument="--promoter-downstream" type="integer" value="500" min="1" max="1000000" label="Promoter: bases after the gene start" help="A promoter ends this many bases after the transcription start."/>
            <yield name="annotation_options"/>
        </section>
        <section name="assay_options" title="Assay">
            <param argument="--pattern" type="text" value="CG" optional="false" label="Enriched sequence pattern" help="The bases that the pull-down binds; IUPAC codes are allowed.">
                <validator type="empty_field"/>
                <expand macro="single_line_validator"/>
            </param>
            <param argument="--chip" type="boolean" truevalue="true" falsevalue="false" checked="false" label="ChIP-seq mode" help="The pull-down does not depend on methylation: test counts corrected for copy number, and estimate no background, enrichment profile or levels."/>
            <yield name="assay_options"/>
        </section>
        <section name="blocks_options" title="Blocks">
            <param argument="--block-length" type="integer" value="100000" min="10000" max="1000000000" label="Shortest block" help="The minimum length, in bases, of a hypomethylated block. Boundaries are found to a tenth of it."/>
            <yield name="blocks_options"/>
        </section>
        <section name="calibration_options" title="Calibration">
            <param argument="--reference-levels" type="data" format="tabular,csv,tsv,txt,xlsx,bed,interval,bedgraph" optional="true" label="Reference methylation levels" help="Table of chrom, start, end and one or more columns of levels from 0 to 1, such as a public cohort's. Windows that are methylated throughout it calibrate the study."/>
            <param argument="--calibration" type="select" label="Calibration" help="What ties reads to absolute levels: the prior alone (blind), bisulfite calls of the same samples, a table of reference levels, a fully methylated control (sssi), or methylated and unmethylated spike-ins. auto takes the first that is given of sssi, reference and bisulfite.">
                <option value="auto" selected="true">Whichever of the others is given (auto)</option>
                <option value="blind">Blind: the study alone</option>
                <option value="bisulfite">Bisulfite calls of the same samples</option>
                <option value="reference">Reference methylation levels</option>
                <option value="sssi">A fully methylated control (SssI)</option>
                <option value="spikes">Methylated spike-ins</option>
            </param>
            <param argument="--sssi-sample" type="text" optional="true" label="Fully methylated control" help="The sample that was treated with SssI. It calibrates the others and joins no test.">
                <expand macro="single_line_validator"/>
            </param>
            <param argument="--spike-factor" type="float" min="0" optional="true" label="Spike-in factor" help="With “Calibration” spikes: the genome's enrichment at full methylation over that of the spike-ins, as logged by an earlier run. By default the most methylated group keeps its blind scale."/>
            <yield name="calibration_options"/>
        </section>
        <section name="copy_number_options" title="Copy number">
            <conditional name="cnv_choice">
                <param name="source" type="select" label="Copy-number calls">
                    <option value="unset">Estimate them from the reads</option>
                    <option value="file">Take them from my history</option>
                    <option value="none">None: every copy number is normal</option>
                </param>
                <when value="unset"/>
                <when value="file">
                    <param argument="--cnv" type="data" format="tabular,csv,tsv,txt,xlsx,tabular.gz,gz" optional="true" label="Copy-number calls" help="Required. Calls to use as they are: chrom, start, end and a log2 ratio per sample, or a SEG file. 'none' takes every copy number as normal."/>
                </when>
                <when value="none">
                    <param name="cnv" type="hidden" value="none"/>
                </when>
            </conditional>
            <param argument="--cnv-window" type="integer" value="1000000" min="1000" max="1000000000" label="Bin size for copy number" help="Width of the bins in which copy number is estimated, in bases."/>
            <repeat name="normal_group_list" title="Group with normal copy number" help="The group that others are measured against. By default, groups named like 'normal' or 'control'; with none, GC content gives the baseline.">
                <param argument="--normal-group" type="text" optional="true" label="Group with normal copy number">
                    <expand macro="single_line_validator"/>
                </param>
            </repeat>
            <yield name="copy_number_options"/>
        </section>
        <section name="liquid_biopsy_options" title="Liquid biopsy">
            <param argument="--panel" type="data" format="parquet" optional="true" label="Panel of normals" help="Output of “methquant qsea panel”. Each sample is then analysed alone against it, so that its results are the same in any batch."/>
            <param argument="--reference-counts" type="data" format="parquet" optional="true" label="Reference samples for deconvolution" help="The “Normalised counts” of samples in at least two groups, such as tumours and normals. Gives each sample's fraction of each group."/>
            <param argument="--atlas" type="data" format="tabular,csv,tsv,txt,xlsx,tabular.gz,gz" optional="true" label="Methylation atlas" help="Table of chrom, start, end and a column of beta values per cell type. Gives each sample's fraction of each cell type."/>
            <param argument="--model" type="data" format="parquet" optional="true" label="Classifier" help="The “Classifier” of “methquant qsea train”. Gives each sample's class probabilities."/>
            <param argument="--min-outlier-delta" type="float" value="0.1" min="0" max="1" label="Smallest difference of an outlier region" help="The least difference in beta value between a sample and the panel."/>
            <param argument="--background-group" type="text" optional="true" label="Background group of the reference" help="The group that the others are mixed into. By default, the one named like 'normal' or 'control', or else the largest.">
                <expand macro="single_line_validator"/>
            </param>
            <param argument="--fragment-bin" type="integer" value="5000000" min="1000" max="10000000000" label="Bin of the fragment features" help="Width in bases. Use a multiple of the “Bin size for copy number” of “methquant qsea count”."/>
            <param argument="--short-fragments" type="boolean" truevalue="true" falsevalue="false" checked="false" label="Fragment features" help="Write the short-fragment fraction in large bins, for a classifier that uses it. Needs paired-end reads."/>
            <yield name="liquid_biopsy_options"/>
        </section>
        <section name="normalisation_options" title="Normalisation">
            <param argument="--library-factors" type="data" format="tabular,csv,tsv,txt,xlsx,tabular.gz,gz" optional="true" label="Library factors" help="Factors to use in place of the estimated ones: a table with the columns sample and library_factor."/>
            <param argument="--background-density" type="float" value="0.01" min="0" label="CpG density of background windows" help="Windows up to this CpG density measure the background."/>
            <param argument="--sequence-preference" type="boolean" truevalue="true" falsevalue="false" checked="false" label="Correct for sequence preference" help="Correct each window for how readily it is sequenced, as the input libraries show."/>
            <yield name="normalisation_options"/>
        </section>
        <section name="other_measurements_options" title="Other measurements">
            <param argument="--expression" type="data" format="tabular,csv,tsv,txt,xlsx,tabular.gz,gz" optional="true" label="Gene expression" help="Table with a column of gene names or identifiers, and a column per sample, to correlate with the methylation of promoters. Needs “Genes”."/>
            <param argument="--pair-by" type="text" optional="true" label="Column that pairs samples" help="A column of the table, such as patient. Differences between samples that share its value are compared with the bisulfite data too.">
                <expand macro="single_line_validator"/>
            </param>
            <param argument="--min-calls" type="integer" value="20" min="1" label="Least bisulfite depth" help="Calls that a window needs to be compared with bisulfite data."/>
            <yield name="other_measurements_options"/>
        </section>
        <section name="outputs_options" title="Outputs">
            <param argument="--title" type="text" optional="true" label="Report title" help="The study's name, to head the report.">
                <expand macro="single_line_validator"/>
            </param>
            <param argument="--min-evidence" type="float" value="0.1" min="0" max="1" label="Lowest evidence of a level" help="Leave out levels whose evidence is lower: they come from the prior, not from the sample's reads. 0 keeps all levels."/>
            <param argument="--no-tracks" type="boolean" truevalue="true" falsevalue="false" checked="false" label="Skip the browser tracks" help="Write no bigWig tracks and no IGV session."/>
            <param argument="--no-report" type="boolean" truevalue="true" falsevalue="false" checked="false" label="Skip the report" help="Write no report, workbook, PCA table or MultiQC content."/>
            <param argument="--per-cpg" type="boolean" truevalue="true" falsevalue="false" checked="false" label="Levels at single CpGs" help="Also give a level and an interval for each CpG in the windows. Needs the genome."/>
            <yield name="outputs_options"/>
        </section>
        <section name="quality_control_options" title="Quality control">
            <param argument="--hyper-stable" type="data" format="bed,interval,tabular" optional="true" label="Always-methylated regions" help="BED file of regions that are methylated in every tissue. The fraction of them that each sample shows as methylated joins its QC."/>
            <param argument="--methylated-spikes" type="text" optional="true" label="Methylated spike-in contigs" help="Names separated by commas, where * stands for any text. Arabidopsis F19K16 and the synthetic cfMeDIP set are known without it.">
                <expand macro="single_line_validator"/>
            </param>
            <param argument="--unmethylated-spikes" type="text" optional="true" label="Unmethylated spike-in contigs" help="Names separated by commas, where * stands for any text. Arabidopsis F24B22 and the synthetic cfMeDIP set are known without it.">
                <expand macro="single_line_validator"/>
            </param>
            <param argument="--min-enrichment" type="float" value="2.0" min="0" label="Lowest enrichment" help="Warn when a sample's CpG-rich windows have less than this many times the reads of its CpG-poor ones, and fail it when even its peaks do."/>
            <param argument="--min-specificity" type="float" value="0.95" min="0" max="1" label="Lowest spike-in specificity" help="Warn when a smaller fraction of the spike-in fragments is methylated."/>
            <param argument="--min-relh" type="float" value="2.4" min="0" label="Lowest relH" help="Warn below this CpG enrichment (relH)."/>
            <param argument="--min-goge" type="float" value="1.7" min="0" label="Lowest GoGe" help="Warn below this CpG enrichment (GoGe)."/>
            <param argument="--min-saturation" type="float" value="0.6" min="0" max="1" label="Lowest saturation" help="Warn when random halves of a library correlate less."/>
            <param argument="--min-depth" type="float" value="1000.0" min="0" label="Lowest depth" help="Warn below this many usable fragments per megabase (3 million in a human genome)."/>
            <param argument="--max-duplicates" type="float" value="0.5" min="0" max="1" label="Highest duplicate share" help="Warn when a larger fraction of the fragments are duplicates."/>
            <param argument="--max-background" type="float" value="0.3" min="0" max="1" label="Highest background share" help="Warn when a larger fraction of the fragments is background."/>
            <param argument="--min-hyper-stable" type="float" value="0.4" min="0" max="1" label="Lowest hyper-stable fraction" help="Warn when a smaller fraction of the regions of “Always-methylated regions” reads as methylated."/>
            <param argument="--keep-failed" type="boolean" truevalue="true" falsevalue="false" checked="false" label="Keep failed samples" help="Give levels to samples that fail QC, and test them too."/>
            <yield name="quality_control_options"/>
        </section>
        <section name="reads_options" title="Reads">
            <param argument="--fragment-length" type="integer" min="1" max="65535" optional="true" label="Fragment length of single-end reads" help="Mean fragment length, for single-end reads (estimated if not given) and coverage tracks. Pairs give their own."/>
            <param argument="--duplicates" type="select" label="Duplicates" help="position: keep one of the fragments with the same ends and strand. flag: drop those marked as duplicates. auto: flag if duplicates were marked or removed upstream, otherwise position.">
                <option value="auto" selected="true">Automatic (auto)</option>
                <option value="position">Remove by position</option>
                <option value="flag">Remove those that are flagged (flag)</option>
                <option value="keep">Keep all</option>
            </param>
            <param argument="--min-mapq" type="integer" value="1" min="0" max="255" label="Minimum mapping quality" help="Drop reads below it."/>
            <param argument="--pairs" type="select" label="Which pairs count" help="proper: those that the aligner flagged. oriented: any whose mates face each other, for cfDNA, whose longer fragments aligners often deny the flag.">
                <option value="proper" selected="true">Proper pairs</option>
                <option value="oriented">Oriented pairs (for cfDNA)</option>
            </param>
            <param argument="--min-fragment" type="integer" value="1" min="1" max="65535" label="Minimum fragment length" help="Drop pairs that span fewer bases."/>
            <param argument="--max-fragment" type="integer" min="1" max="65535" optional="true" label="Maximum fragment length" help="Drop pairs that span more bases. Unless given: 1000 for oriented pairs, otherwise 65535."/>
            <param argument="--bed-records" type="select" label="Rows of BED input" help="fragments: each row is a whole fragment. reads: each row is a single-end read, to be extended. auto: reads if the file has strands and either a fragment length is given or the row lengths peak at a read length.">
                <option value="auto" selected="true">auto</option>
                <option value="fragments">fragments</option>
                <option value="reads">reads</option>
            </param>
            <param argument="--coverage-values" type="select" label="Values of coverage input" help="counts: fragments per bin. depth: mean number of fragments over a base. auto: counts if the bins are the windows, depth at base resolution, and otherwise an error.">
                <option value="auto" selected="true">auto</option>
                <option value="counts">counts</option>
                <option value="depth">depth</option>
            </param>
            <yield name="reads_options"/>
        </section>
        <section name="regions_options" title="Regions">
            <param argument="--regions" type="data" format="bed,interval,tabular" optional="true" label="Target regions" help="BED file. Windows tile these regions, once merged, in place of whole contigs."/>
            <param argument="--blacklist" type="data" format="bed,interval,tabular" optional="true" label="Blacklist" help="BED file. Windows that overlap these regions are excluded, as are fragments in them."/>
            <param argument="--contigs" type="text" optional="true" label="Contigs to analyse" help="Names separated by commas, where * stands for any text; 'all' for every one; or 'primary', the default, which excludes alternate, unplaced, organelle and spike-in contigs unless they are most of the genome.">
                <expand macro="single_line_validator"/>
            </param>
            <yield name="regions_options"/>
        </section>
    </xml>
    <token name="@OPTIONS@"><![CDATA[
#set $form['window'] = $window
#set $form['design'] = $design
#set $form['contrast'] = [item['contrast'] for item in $contrast_list]
#set $form['fdr'] = $fdr
#set $form['min_delta_beta'] = $min_delta_beta
#set $form['published'] = $published
#set $form['allow_subset'] = $allow_subset
#set $form['genes'] = $annotation_options.genes
#set $form['islands'] = $annotation_options.islands
#set $form['features'] = $annotation_options.features
#set $form['gene_sets'] = $annotation_options.gene_sets
#set $form['promoter_upstream'] = $annotation_options.promoter_upstream
#set $form['promoter_downstream'] = $annotation_options.promoter_downstream
#set $form['pattern'] = $assay_options.pattern
#set $form['chip'] = $assay_options.chip
#set $form['block_length'] = $blocks_options.block_length
#set $form['reference_levels'] = $calibration_options.reference_levels
#set $form['calibration'] = $calibration_options.calibration
#set $form['sssi_sample'] = $calibration_options.sssi_sample
#set $form['spike_factor'] = $calibration_options.spike_factor
#set $form['cnv'] = $copy_number_options.cnv_choice.get('cnv')
#set $required['cnv'] = $copy_number_options.cnv_choice.source == 'file'
#set $form['cnv_window'] = $copy_number_options.cnv_window
#set $form['normal_group'] = [item['normal_group'] for item in $copy_number_options.normal_group_list]
#set $form['panel'] = $liquid_biopsy_options.panel
#set $form['reference_counts'] = $liquid_biopsy_options.reference_counts
#set $form['atlas'] = $liquid_biopsy_options.atlas
#set $form['model'] = $liquid_biopsy_options.model
#set $form['min_outlier_delta'] = $liquid_biopsy_options.min_outlier_delta
#set $form['background_group'] = $liquid_biopsy_options.background_group
#set $form['fragment_bin'] = $liquid_biopsy_options.fragment_bin
#set $form['short_fragments'] = $liquid_biopsy_options.short_fragments
#set $form['library_factors'] = $normalisation_options.library_factors
#set $form['background_density'] = $normalisation_options.background_density
#set $form['sequence_preference'] = $normalisation_options.sequence_preference
#set $form['expression'] = $other_measurements_options.expression
#set $form['pair_by'] = $other_measurements_options.pair_by
#set $form['min_calls'] = $other_measurements_options.min_calls
#set $form['title'] = $outputs_options.title
#set $form['min_evidence'] = $outputs_options.min_evidence
#set $form['no_tracks'] = $outputs_options.no_tracks
#set $form['no_report'] = $outputs_options.no_report
#set $form['per_cpg'] = $outputs_options.per_cpg
#set $form['hyper_stable'] = $quality_control_options.hyper_stable
#set $form['methylated_spikes'] = $quality_control_options.methylated_spikes
#set $form['unmethylated_spikes'] = $quality_control_options.unmethylated_spikes
#set $form['min_enrichment'] = $quality_control_options.min_enrichment
#set $form['min_specificity'] = $quality_control_options.min_specificity
#set $form['min_relh'] = $quality_control_options.min_relh
#set $form['min_goge'] = $quality_control_options.min_goge
#set $form['min_saturation'] = $quality_control_options.min_saturation
#set $form['min_depth'] = $quality_control_options.min_depth
#set $form['max_duplicates'] = $quality_control_options.max_duplicates
#set $form['max_background'] = $quality_control_options.max_background
#set $form['min_hyper_stable'] = $quality_control_options.min_hyper_stable
#set $form['keep_failed'] = $quality_control_options.keep_failed
#set $form['fragment_length'] = $reads_options.fragment_length
#set $form['duplicates'] = $reads_options.duplicates
#set $form['min_mapq'] = $reads_options.min_mapq
#set $form['pairs'] = $reads_options.pairs
#set $form['min_fragment'] = $reads_options.min_fragment
#set $form['max_fragment'] = $reads_options.max_fragment
#set $form['bed_records'] = $reads_options.bed_records
#set $form['coverage_values'] = $reads_options.coverage_values
#set $form['regions'] = $regions_options.regions
#set $form['blacklist'] = $regions_options.blacklist
#set $form['contigs'] = $regions_options.contigs
    ]]></token>
</macros>
