<!-- Written by `make generate`; do not edit. -->
<macros>
    <xml name="options">
        <yield name="files"/>
        <param argument="--window" type="integer" value="250" min="10" max="10000000" label="Window size" help="Width of the windows, in bases."/>
        <param argument="--published" type="boolean" truevalue="true" falsevalue="false" checked="false" label="Use the published QSEA statistics" help="Give the numbers of the QSEA paper and its R package, in place of the default models."/>
        <section name="assay_options" title="Assay">
            <param argument="--pattern" type="text" value="CG" optional="false" label="Enriched sequence pattern" help="The bases that the pull-down binds; IUPAC codes are allowed.">
                <validator type="empty_field"/>
                <expand macro="single_line_validator"/>
            </param>
            <yield name="assay_options"/>
        </section>
        <section name="copy_number_options" title="Copy number">
            <param argument="--cnv-window" type="integer" value="1000000" min="1000" max="1000000000" label="Bin size for copy number" help="Width of the bins in which copy number is estimated, in bases."/>
            <yield name="copy_number_options"/>
        </section>
        <section name="quality_control_options" title="Quality control">
            <param argument="--methylated-spikes" type="text" optional="true" label="Methylated spike-in contigs" help="Names separated by commas, where * stands for any text. Arabidopsis F19K16 and the synthetic cfMeDIP set are known without it.">
                <expand macro="single_line_validator"/>
            </param>
            <param argument="--unmethylated-spikes" type="text" optional="true" label="Unmethylated spike-in contigs" help="Names separated by commas, where * stands for any text. Arabidopsis F24B22 and the synthetic cfMeDIP set are known without it.">
                <expand macro="single_line_validator"/>
            </param>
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
#set $form['published'] = $published
#set $form['pattern'] = $assay_options.pattern
#set $form['cnv_window'] = $copy_number_options.cnv_window
#set $form['methylated_spikes'] = $quality_control_options.methylated_spikes
#set $form['unmethylated_spikes'] = $quality_control_options.unmethylated_spikes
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
