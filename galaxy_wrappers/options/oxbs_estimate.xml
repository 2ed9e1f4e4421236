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
        <section name="chemistry_options" title="Chemistry">
            <param argument="--rates" type="data" format="tabular,csv,tsv,txt,xlsx,tabular.gz,gz" multiple="true" optional="true" label="Rates of each library" help="A table like that of “methquant oxbs conversion”. Its rates override those of “Spike-in controls”."/>
            <param argument="--conversion" type="float" value="1.0" min="0.5" max="1" label="Conversion rate" help="The fraction of unmodified C (in TAPS, of the converted marks) that reads as T, where no control measures it."/>
            <param argument="--over-conversion" type="float" value="0.0" min="0" max="0.3" label="Over-conversion rate" help="The fraction of 5mC (in TAPS, of unmodified C) that reads as T, where no control measures it."/>
            <param argument="--oxidation" type="float" value="1.0" min="0.3" max="1" label="Oxidation rate" help="The fraction of 5hmC that is oxidised in oxBS, where no control measures it."/>
            <param argument="--control-purity" type="float" value="1.0" min="0.5" max="1" label="Purity of the 5hmC control" help="The fraction of the 5hmC control that is 5hmC; the rest is taken as unmodified C."/>
            <param argument="--allow-swapped" type="boolean" truevalue="true" falsevalue="false" checked="false" label="Trust the BS and oxBS labels" help="Go on even if a sample's BS and oxBS data look swapped or identical."/>
            <yield name="chemistry_options"/>
        </section>
        <section name="one_sample_not_yet_imported_options" title="One sample, not yet imported">
            <param argument="--bs" type="data" format="tabular,csv,tsv,txt,xlsx,tabular.gz,gz,bed,interval" optional="true" label="BS calls" help="The BS calls of one sample, as their caller wrote them."/>
            <param argument="--oxbs" type="data" format="tabular,csv,tsv,txt,xlsx,tabular.gz,gz,bed,interval" optional="true" label="oxBS calls" help="The oxBS calls of one sample, as their caller wrote them."/>
            <param argument="--tab" type="data" format="tabular,csv,tsv,txt,xlsx,tabular.gz,gz,bed,interval" optional="true" label="TAB-seq calls" help="The TAB-seq calls of one sample, as their caller wrote them."/>
            <param argument="--emseq" type="data" format="tabular,csv,tsv,txt,xlsx,tabular.gz,gz,bed,interval" optional="true" label="EM-seq calls" help="The EM-seq calls of one sample, as their caller wrote them."/>
            <param argument="--ace" type="data" format="tabular,csv,tsv,txt,xlsx,tabular.gz,gz,bed,interval" optional="true" label="ACE-seq calls" help="The ACE-seq calls of one sample, as their caller wrote them."/>
            <param argument="--taps" type="data" format="tabular,csv,tsv,txt,xlsx,tabular.gz,gz,bed,interval" optional="true" label="TAPS calls" help="The TAPS calls of one sample, as their caller wrote them."/>
            <param argument="--tapsb" type="data" format="tabular,csv,tsv,txt,xlsx,tabular.gz,gz,bed,interval" optional="true" label="TAPS-beta calls" help="The TAPS-beta calls of one sample, as their caller wrote them."/>
            <param argument="--caps" type="data" format="tabular,csv,tsv,txt,xlsx,tabular.gz,gz,bed,interval" optional="true" label="CAPS calls" help="The CAPS calls of one sample, as their caller wrote them."/>
            <param argument="--nanopore" type="data" format="tabular,csv,tsv,txt,xlsx,tabular.gz,gz,bed,interval" optional="true" label="Nanopore calls" help="The Nanopore calls of one sample, as their caller wrote them."/>
            <param argument="--sample" type="text" value="sample" optional="false" label="Sample name" help="The name of that sample.">
                <validator type="empty_field"/>
                <expand macro="single_line_validator"/>
            </param>
            <yield name="one_sample_not_yet_imported_options"/>
        </section>
        <section name="regions_options" title="Regions">
            <param argument="--regions" type="data" format="bed,interval,tabular" optional="true" label="Regions" help="BED file: pool the sites in each of its regions, in place of a result for each site."/>
            <param argument="--window" type="integer" min="2" max="1000000000" optional="true" label="Window" help="Pool the sites in windows of this many bases, in place of a result for each site."/>
            <yield name="regions_options"/>
        </section>
    </xml>
    <token name="@OPTIONS@"><![CDATA[
#set $form['controls'] = $controls
#set $form['method'] = $method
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
#set $form['rates'] = $chemistry_options.rates
#set $form['conversion'] = $chemistry_options.conversion
#set $form['over_conversion'] = $chemistry_options.over_conversion
#set $form['oxidation'] = $chemistry_options.oxidation
#set $form['control_purity'] = $chemistry_options.control_purity
#set $form['allow_swapped'] = $chemistry_options.allow_swapped
#set $form['bs'] = $one_sample_not_yet_imported_options.bs
#set $form['oxbs'] = $one_sample_not_yet_imported_options.oxbs
#set $form['tab'] = $one_sample_not_yet_imported_options.tab
#set $form['emseq'] = $one_sample_not_yet_imported_options.emseq
#set $form['ace'] = $one_sample_not_yet_imported_options.ace
#set $form['taps'] = $one_sample_not_yet_imported_options.taps
#set $form['tapsb'] = $one_sample_not_yet_imported_options.tapsb
#set $form['caps'] = $one_sample_not_yet_imported_options.caps
#set $form['nanopore'] = $one_sample_not_yet_imported_options.nanopore
#set $form['sample'] = $one_sample_not_yet_imported_options.sample
#set $form['regions'] = $regions_options.regions
#set $form['window'] = $regions_options.window
    ]]></token>
</macros>
