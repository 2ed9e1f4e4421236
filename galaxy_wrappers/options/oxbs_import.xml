<!-- Written by `make generate`; do not edit. -->
<macros>
    <xml name="options">
        <param argument="--controls" type="data" format="bed,interval,tabular,csv,tsv,txt,xlsx" optional="true" label="Spike-in controls" help="BED file of control cytosines or spans, with C, 5mC or 5hmC in column 4; or a table of whole control contigs and their states."/>
        <yield name="files"/>
        <param argument="--allow-subset" type="boolean" truevalue="true" falsevalue="false" checked="false" label="Analyse a subset of the samples" help="Leave out data that have no row in the sample table. Without this, they stop the stage."/>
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
    </xml>
    <token name="@OPTIONS@"><![CDATA[
#set $form['controls'] = $controls
#set $form['allow_subset'] = $allow_subset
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
#set $form['call_format'] = $methylation_calls_options.call_format
#set $form['taps_calls'] = $methylation_calls_options.taps_calls
#set $form['keep_strands'] = $methylation_calls_options.keep_strands
#set $form['all_contexts'] = $methylation_calls_options.all_contexts
    ]]></token>
</macros>
