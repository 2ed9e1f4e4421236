<!-- Written by `make generate`; do not edit. -->
<macros>
    <xml name="options">
        <param argument="--input-library" type="data" format="parquet" multiple="true" optional="true" label="Counted input libraries" help="An input library from “methquant qsea count”, under the name of its sample."/>
        <yield name="files"/>
        <param argument="--published" type="boolean" truevalue="true" falsevalue="false" checked="false" label="Use the published QSEA statistics" help="Give the numbers of the QSEA paper and its R package, in place of the default models."/>
        <param argument="--allow-subset" type="boolean" truevalue="true" falsevalue="false" checked="false" label="Analyse a subset of the samples" help="Leave out libraries that have no row in the sample table, and list them in the report."/>
        <section name="assay_options" title="Assay">
            <param argument="--pattern" type="text" value="CG" optional="false" label="Enriched sequence pattern" help="The bases that the pull-down binds; IUPAC codes are allowed.">
                <validator type="empty_field"/>
                <expand macro="single_line_validator"/>
            </param>
            <param argument="--chip" type="boolean" truevalue="true" falsevalue="false" checked="false" label="ChIP-seq mode" help="The pull-down does not depend on methylation: test counts corrected for copy number, and estimate no background, enrichment profile or levels."/>
            <yield name="assay_options"/>
        </section>
        <section name="copy_number_options" title="Copy number">
            <param argument="--cnv-window" type="integer" value="1000000" min="1000" max="1000000000" label="Bin size for copy number" help="Width of the bins in which copy number is estimated, in bases."/>
            <yield name="copy_number_options"/>
        </section>
        <section name="liquid_biopsy_options" title="Liquid biopsy">
            <param argument="--panel" type="data" format="parquet" optional="true" label="Panel of normals" help="Output of “methquant qsea panel”. Each sample is then analysed alone against it, so that its results are the same in any batch."/>
            <yield name="liquid_biopsy_options"/>
        </section>
        <section name="normalisation_options" title="Normalisation">
            <param argument="--library-factors" type="data" format="tabular,csv,tsv,txt,xlsx,tabular.gz,gz" optional="true" label="Library factors" help="Factors to use in place of the estimated ones: a table with the columns sample and library_factor."/>
            <param argument="--background-density" type="float" value="0.01" min="0" label="CpG density of background windows" help="Windows up to this CpG density measure the background."/>
            <param argument="--sequence-preference" type="boolean" truevalue="true" falsevalue="false" checked="false" label="Correct for sequence preference" help="Correct each window for how readily it is sequenced, as the input libraries show."/>
            <yield name="normalisation_options"/>
        </section>
        <section name="quality_control_options" title="Quality control">
            <param argument="--hyper-stable" type="data" format="bed,interval,tabular" optional="true" label="Always-methylated regions" help="BED file of regions that are methylated in every tissue. The fraction of them that each sample shows as methylated joins its QC."/>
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
    </xml>
    <token name="@OPTIONS@"><![CDATA[
#set $form['input_library'] = $input_library
#set $form['published'] = $published
#set $form['allow_subset'] = $allow_subset
#set $form['pattern'] = $assay_options.pattern
#set $form['chip'] = $assay_options.chip
#set $form['cnv_window'] = $copy_number_options.cnv_window
#set $form['panel'] = $liquid_biopsy_options.panel
#set $form['library_factors'] = $normalisation_options.library_factors
#set $form['background_density'] = $normalisation_options.background_density
#set $form['sequence_preference'] = $normalisation_options.sequence_preference
#set $form['hyper_stable'] = $quality_control_options.hyper_stable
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
    ]]></token>
</macros>
