<!-- Written by `make generate`; do not edit. -->
<macros>
    <xml name="options">
        <param argument="--controls" type="data" format="bed,interval,tabular,csv,tsv,txt,xlsx" optional="true" label="Spike-in controls" help="BED file of control cytosines or spans, with C, 5mC or 5hmC in column 4; or a table of whole control contigs and their states."/>
        <yield name="files"/>
        <param argument="--method" type="select" label="Method" help="mle is oxBS-MLE; subtract is the plain difference, which may be negative; oxybs is the likelihood of the OxyBS package.">
            <option value="mle" selected="true">oxBS-MLE</option>
            <option value="subtract">Subtraction (subtract)</option>
            <option value="oxybs">OxyBS</option>
        </param>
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
        <param argument="--global-5hmc" type="select" label="Test sites against global 5hmC" help="relative tests departures from each sample's global 5hmC, which unequal oxidation also changes; absolute tests plain differences. auto is relative where oxidation is neither measured nor stated, and there are at least 200 sites.">
            <option value="auto" selected="true">auto</option>
            <option value="relative">relative</option>
            <option value="absolute">absolute</option>
        </param>
        <param argument="--allow-subset" type="boolean" truevalue="true" falsevalue="false" checked="false" label="Analyse a subset of the samples" help="Leave out data that have no row in the sample table. Without this, they stop the stage."/>
        <section name="annotation_options" title="Annotation">
            <param argument="--genes" type="data" format="gtf,gtf.gz,gff3,gff3.gz,gff,bed,interval,tabular" optional="true" label="Genes" help="Gene models as GTF, GFF3, BED6 or BED12, for the same genome build."/>
            <param argument="--islands" type="data" format="bed,interval,tabular" optional="true" label="CpG islands" help="BED file of CpG islands. Without it, they are found in the genome's sequence."/>
            <param argument="--features" type="data" format="bed,interval,tabular" multiple="true" optional="true" label="Other features" help="BED file of feature sets, such as binding sites; column 4 names each row's set."/>
            <param argument="--gene-sets" type="data" format="tabular,csv,tsv,txt,xlsx" optional="true" label="Gene sets" help="GMT file of gene sets, such as pathways, to test for enrichment. It needs “Genes”."/>
            <param argument="--promoter-upstream" type="integer" value="2000" min="0" max="1000000" label="Promoter: bases before the gene start" help="A promoter begins this many bases before the transcription start."/>
            <param argument="--promoter-downstream" type="integer" value="500" min="1" max="1000000" label="Promoter: bases after the gene start" help="A promoter ends this many bases after the transcription start."/>
            <yield name="annotation_options"/>
        </section>
        <section name="arrays_options" title="Arrays">
            <param argument="--bs-beta" type="data" format="tabular,csv,tsv,txt,xlsx,tabular.gz,gz" optional="true" label="BS betas" help="Probes × samples: BS betas from 0 to 1."/>
            <param argument="--oxbs-beta" type="data" format="tabular,csv,tsv,txt,xlsx,tabular.gz,gz" optional="true" label="oxBS betas" help="Probes × samples: oxBS betas."/>
            <param argument="--bs-total" type="data" format="tabular,csv,tsv,txt,xlsx,tabular.gz,gz" optional="true" label="BS total intensities" help="Probes × samples: M + U + 100 of the BS arrays."/>
            <param argument="--oxbs-total" type="data" format="tabular,csv,tsv,txt,xlsx,tabular.gz,gz" optional="true" label="oxBS total intensities" help="Probes × samples: M + U + 100 of the oxBS arrays."/>
            <param argument="--bs-methylated" type="data" format="tabular,csv,tsv,txt,xlsx,tabular.gz,gz" optional="true" label="BS methylated intensities" help="Probes × samples: M of the BS arrays, in place of betas."/>
            <param argument="--bs-unmethylated" type="data" format="tabular,csv,tsv,txt,xlsx,tabular.gz,gz" optional="true" label="BS unmethylated intensities" help="Probes × samples: U of the BS arrays."/>
            <param argument="--oxbs-methylated" type="data" format="tabular,csv,tsv,txt,xlsx,tabular.gz,gz" optional="true" label="oxBS methylated intensities" help="Probes × samples: M of the oxBS arrays."/>
            <param argument="--oxbs-unmethylated" type="data" format="tabular,csv,tsv,txt,xlsx,tabular.gz,gz" optional="true" label="oxBS unmethylated intensities" help="Probes × samples: U of the oxBS arrays."/>
            <param argument="--array-table" type="data" format="tabular,csv,tsv,txt,xlsx,tabular.gz,gz" multiple="true" optional="true" label="Table of BS and oxBS arrays" help="A GEO or GenomeStudio signal table, or a matrix of betas, with arrays of either treatment."/>
            <param argument="--idat" type="data" format="idat" multiple="true" optional="true" label="IDAT files" help="A red or green IDAT file; needs “Array manifest”. With none, those in the directory of “Illumina sample sheet” are read."/>
            <param argument="--idat-sheet" type="data" format="tabular,csv,tsv,txt,xlsx,tabular.gz,gz" optional="true" label="Illumina sample sheet" help="Names the IDAT pairs by their Sentrix ID and position."/>
            <param argument="--manifest" type="data" format="tabular,csv,tsv,txt,xlsx,tabular.gz,gz" optional="true" label="Array manifest" help="Illumina's CSV manifest or a table like it: gives probes their coordinates, and IDAT addresses their probes."/>
            <param argument="--probe-mask" type="data" format="tabular,csv,tsv,txt,xlsx,tabular.gz,gz" optional="true" label="Probe mask" help="Probes to leave out: a list of IDs, or a table with a column such as MASK_general."/>
            <param argument="--pair-by" type="select" label="Pair BS and oxBS arrays by" help="How arrays are paired when the sample table does not say: by their names, or by the order of the columns.">
                <option value="name" selected="true">name</option>
                <option value="position">position</option>
            </param>
            <param argument="--detection-p" type="float" value="0.01" min="0" max="1" label="Highest detection p-value" help="A probe with a higher detection p-value is missing in that array; 1 keeps all."/>
            <param argument="--idat-correction" type="select" label="Correction of IDAT intensities" help="noob removes the background, as the out-of-band probes show it, and the dye bias.">
                <option value="noob" selected="true">noob</option>
                <option value="none">none</option>
            </param>
            <param argument="--probe-type-correction" type="select" label="Correction of type II probes" help="rcp maps type II beta values to the scale of neighbouring type I probes, with one mapping for both arrays of a pair. It needs the manifest.">
                <option value="none" selected="true">none</option>
                <option value="rcp">rcp</option>
            </param>
            <param argument="--keep-masked" type="boolean" truevalue="true" falsevalue="false" checked="false" label="Ignore the manifest's mask" help="Keep the probes that a mask column of the manifest, such as MASK_general, flags."/>
            <param argument="--collapse-replicates" type="boolean" truevalue="true" falsevalue="false" checked="false" label="Collapse replicate probes" help="Average EPICv2 probes whose IDs differ only in their suffix, under the ID without it."/>
            <yield name="arrays_options"/>
        </section>
        <section name="bisulfite_alignments_options" title="Bisulfite alignments">
            <param argument="--min-mapq" type="integer" min="0" max="255" optional="true" label="Minimum mapping quality" help="Drop reads of a lower mapping quality. Unset: 0 for reads with an XG tag (Bismark, DRAGEN) and 10 for others (bwa-meth), as in their usual callers."/>
            <param argument="--min-base-quality" type="integer" min="0" max="93" optional="true" label="Minimum base quality" help="Drop bases of a lower Phred quality. Unset: 0 for reads with an XG tag and 5 for others."/>
            <param argument="--ignore-start" type="integer" value="0" min="0" max="1000000" label="Bases to ignore at the start of a read" help="Ignore this many bases at the 5' end of single-end reads and of read 1."/>
            <param argument="--ignore-start-r2" type="integer" value="0" min="0" max="1000000" label="Bases to ignore at the start of read 2" help="Ignore this many bases at the 5' end of read 2, where end repair biases calls."/>
            <param argument="--ignore-end" type="integer" value="0" min="0" max="1000000" label="Bases to ignore at the end of a read" help="Ignore this many bases at the 3' end of every read."/>
            <yield name="bisulfite_alignments_options"/>
        </section>
        <section name="chemistry_options" title="Chemistry">
            <param argument="--rates" type="data" format="tabular,csv,tsv,txt,xlsx,tabular.gz,gz" multiple="true" optional="true" label="Rates of each library" help="A table like that of “methquant oxbs conversion”. Its rates override those of “Spike-in controls”."/>
            <param argument="--conversion" type="float" value="1.0" min="0.5" max="1" label="Conversion rate" help="The fraction of unmodified C (in TAPS, of the converted marks) that reads as T, where no control measures it."/>
            <param argument="--over-conversion" type="float" value="0.0" min="0" max="0.3" label="Over-conversion rate" help="The fraction of 5mC (in TAPS, of unmodified C) that reads as T, where no control measures it."/>
            <param argument="--oxidation" type="float" value="1.0" min="0.3" max="1" label="Oxidation rate" help="The fraction of 5hmC that is oxidised in oxBS, where no control measures it."/>
            <param argument="--control-purity" type="float" value="1.0" min="0.5" max="1" label="Purity of the 5hmC control" help="The fraction of the 5hmC control that is 5hmC; the rest is taken as unmodified C."/>
            <param argument="--allow-swapped" type="boolean" truevalue="true" falsevalue="false" checked="false" label="Trust the BS and oxBS labels" help="Go on even if a sample's BS and oxBS data look swapped or identical."/>
            <yield name="chemistry_options"/>
        </section>
        <section name="methylation_calls_options" title="Methylation calls">
            <param argument="--call-format" type="select" label="Format of the calls" help="Which of two formats with equal columns a file has, where no genome decides: zero-based or merged Bismark coverage, or a cytosine report that counts from 1 or 0. Other files ignore it.">
                <option value="auto" selected="true">auto</option>
                <option value="bismark-zero">bismark-zero</option>
                <option value="bismark-merged">bismark-merged</option>
                <option value="cytosine-report">cytosine-report</option>
                <option value="cytosine-report-zero">cytosine-report-zero</option>
            </param>
            <param argument="--taps-calls" type="select" label="Methylated count of TAPS calls" help="What the text files of TAPS, TAPSβ and CAPS count as methylated. c: reads that show C, as a bisulfite caller does. modified: reads that show T, as a TAPS caller does.">
                <option value="c" selected="true">c</option>
                <option value="modified">modified</option>
            </param>
            <param argument="--keep-strands" type="boolean" truevalue="true" falsevalue="false" checked="false" label="Keep the strands of a CpG apart" help="Give each cytosine a row. Otherwise the two of a CpG are added up where strands are known."/>
            <param argument="--all-contexts" type="boolean" truevalue="true" falsevalue="false" checked="false" label="Keep cytosines outside CpGs" help="Keep CHG and CHH calls too."/>
            <yield name="methylation_calls_options"/>
        </section>
        <section name="outputs_options" title="Outputs">
            <param argument="--title" type="text" optional="true" label="Report title" help="The study's name, to head the report.">
                <expand macro="single_line_validator"/>
            </param>
            <param argument="--no-tracks" type="boolean" truevalue="true" falsevalue="false" checked="false" label="Skip the browser tracks" help="Write no bigWig tracks and no IGV session."/>
            <param argument="--no-report" type="boolean" truevalue="true" falsevalue="false" checked="false" label="Skip the report" help="Write no report, workbook, PCA table or MultiQC content."/>
            <yield name="outputs_options"/>
        </section>
        <section name="regions_options" title="Regions">
            <param argument="--regions" type="data" format="bed,interval,tabular" optional="true" label="Regions" help="BED file: pool the sites in each of its regions, in place of a result for each site."/>
            <param argument="--window" type="integer" min="2" max="1000000000" optional="true" label="Window" help="Pool the sites in windows of this many bases, in place of a result for each site."/>
            <param argument="--merge-gap" type="integer" value="1000" min="0" max="1000000000" label="Gap within a region" help="The largest distance, in bases, between neighbouring sites or windows of one region."/>
            <yield name="regions_options"/>
        </section>
    </xml>
    <token name="@OPTIONS@"><![CDATA[
#set $form['controls'] = $controls
#set $form['method'] = $method
#set $form['design'] = $design
#set $form['contrast'] = [item['contrast'] for item in $contrast_list]
#set $form['fdr'] = $fdr
#set $form['global_5hmc'] = $global_5hmc
#set $form['allow_subset'] = $allow_subset
#set $form['genes'] = $annotation_options.genes
#set $form['islands'] = $annotation_options.islands
#set $form['features'] = $annotation_options.features
#set $form['gene_sets'] = $annotation_options.gene_sets
#set $form['promoter_upstream'] = $annotation_options.promoter_upstream
#set $form['promoter_downstream'] = $annotation_options.promoter_downstream
#set $form['bs_beta'] = $arrays_options.bs_beta
#set $form['oxbs_beta'] = $arrays_options.oxbs_beta
#set $form['bs_total'] = $arrays_options.bs_total
#set $form['oxbs_total'] = $arrays_options.oxbs_total
#set $form['bs_methylated'] = $arrays_options.bs_methylated
#set $form['bs_unmethylated'] = $arrays_options.bs_unmethylated
#set $form['oxbs_methylated'] = $arrays_options.oxbs_methylated
#set $form['oxbs_unmethylated'] = $arrays_options.oxbs_unmethylated
#set $form['array_table'] = $arrays_options.array_table
#set $form['idat'] = $arrays_options.idat
#set $form['idat_sheet'] = $arrays_options.idat_sheet
#set $form['manifest'] = $arrays_options.manifest
#set $form['probe_mask'] = $arrays_options.probe_mask
#set $form['pair_by'] = $arrays_options.pair_by
#set $form['detection_p'] = $arrays_options.detection_p
#set $form['idat_correction'] = $arrays_options.idat_correction
#set $form['probe_type_correction'] = $arrays_options.probe_type_correction
#set $form['keep_masked'] = $arrays_options.keep_masked
#set $form['collapse_replicates'] = $arrays_options.collapse_replicates
#set $form['min_mapq'] = $bisulfite_alignments_options.min_mapq
#set $form['min_base_quality'] = $bisulfite_alignments_options.min_base_quality
#set $form['ignore_start'] = $bisulfite_alignments_options.ignore_start
#set $form['ignore_start_r2'] = $bisulfite_alignments_options.ignore_start_r2
#set $form['ignore_end'] = $bisulfite_alignments_options.ignore_end
#set $form['rates'] = $chemistry_options.rates
#set $form['conversion'] = $chemistry_options.conversion
#set $form['over_conversion'] = $chemistry_options.over_conversion
#set $form['oxidation'] = $chemistry_options.oxidation
#set $form['control_purity'] = $chemistry_options.control_purity
#set $form['allow_swapped'] = $chemistry_options.allow_swapped
#set $form['call_format'] = $methylation_calls_options.call_format
#set $form['taps_calls'] = $methylation_calls_options.taps_calls
#set $form['keep_strands'] = $methylation_calls_options.keep_strands
#set $form['all_contexts'] = $methylation_calls_options.all_contexts
#set $form['title'] = $outputs_options.title
#set $form['no_tracks'] = $outputs_options.no_tracks
#set $form['no_report'] = $outputs_options.no_report
#set $form['regions'] = $regions_options.regions
#set $form['window'] = $regions_options.window
#set $form['merge_gap'] = $regions_options.merge_gap
    ]]></token>
</macros>
