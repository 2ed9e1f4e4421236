<!-- Written by `make generate`; do not edit. -->
<macros>
    <xml name="options">
        <param argument="--counts" type="data" format="parquet" optional="true" label="Normalised counts" help="Required. Output of “methquant qsea normalize”."/>
        <yield name="files"/>
        <param argument="--published" type="boolean" truevalue="true" falsevalue="false" checked="false" label="Use the published QSEA statistics" help="Give the numbers of the QSEA paper and its R package, in place of the default models."/>
        <section name="assay_options" title="Assay">
            <param argument="--chip" type="boolean" truevalue="true" falsevalue="false" checked="false" label="ChIP-seq mode" help="The pull-down does not depend on methylation: test counts corrected for copy number, and estimate no background, enrichment profile or levels."/>
            <yield name="assay_options"/>
        </section>
        <section name="calibration_options" title="Calibration">
            <param argument="--reference-levels" type="data" format="tabular,csv,tsv,txt,xlsx,bed,interval,bedgraph" optional="true" label="Reference methylation levels" help="Table of chrom, start, end and one or more columns of levels from 0 to 1, such as a public cohort's. Windows that are methylated throughout it calibrate the study."/>
            <param argument="--bisulfite" type="data" format="parquet" multiple="true" optional="true" label="Bisulfite calls" help="Output of “methquant oxbs import” for a sample of the study, under the same sample name."/>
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
    </xml>
    <token name="@OPTIONS@"><![CDATA[
#set $form['counts'] = $counts
#set $form['published'] = $published
#set $form['chip'] = $assay_options.chip
#set $form['reference_levels'] = $calibration_options.reference_levels
#set $form['bisulfite'] = $calibration_options.bisulfite
#set $form['calibration'] = $calibration_options.calibration
#set $form['sssi_sample'] = $calibration_options.sssi_sample
#set $form['spike_factor'] = $calibration_options.spike_factor
    ]]></token>
</macros>
