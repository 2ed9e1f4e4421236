<tool id="methquant_qsea_count" name="methquant qsea count" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>counts the fragments of a MeDIP or MBD library</description>
    <macros>
        <import>macros.xml</import>
        <import>options/qsea_count.xml</import>
    </macros>
    <expand macro="requirements"/>
    <command><![CDATA[
@METHQUANT@ qsea count @THREADS@
    --output results/library.parquet
    ]]></command>
    <configfiles>
        <configfile name="job"><![CDATA[
@INIT_JOB@
@OPTIONS@
#set $reads = $library.get('alignments') or $library.get('files')
#set $form['alignments'] = $reads
#set $form['sample'] = $sample.value or ($reads.name if $reads and $reads.is_collection else $reads)
#set $form['genome'] = @GENOME@
#set $sheet['table'] = $sample_table
#set $sheet['columns'] = ['file_name', 'input_file']
@WRITE_JOB@
        ]]></configfile>
    </configfiles>
    <inputs>
        <expand macro="library" option="alignments" formats="@READ_FORMATS@" label="Aligned reads" help="BAM, CRAM or SAM; fragments as BED; a coverage track; or a counted library of an earlier run." table_use="If its column file_name or input_file holds the name of an element, that row gives the sample's name. A column fragment_length gives each sample its own."/>
        <expand macro="reference"/>
        <expand macro="options"/>
    </inputs>
    <outputs>
        <expand macro="output_on_reference" name="output" format="parquet" file="library.parquet" label="Counted library"/>
    </outputs>
    <tests>
        <test expect_num_outputs="1">
            <conditional name="library">
                <param name="layout" value="several"/>
                <param name="files">
                    <collection type="list">
                        <element name="lane 1" value="P1N.bam"/>
                        <element name="lane 2" value="P2N.bam"/>
                    </collection>
                </param>
            </conditional>
            <param name="sample" value="Müller 2"/>
            <conditional name="reference">
                <param name="source" value="history"/>
                <param name="genome" value="genome.fa"/>
            </conditional>
            <section name="reads_options">
                <param name="duplicates" value="keep"/>
            </section>
            <output name="output" ftype="parquet">
                <assert_contents>
                    <has_size min="2000"/>
                </assert_contents>
            </output>
            <assert_stdout>
                <has_text text="Müller 2: 14,360 fragments counted"/>
            </assert_stdout>
        </test>
        <test expect_num_outputs="1">
            <conditional name="library">
                <param name="alignments" value="P1N.bam"/>
            </conditional>
            <param name="sample_table" value="samples.csv"/>
            <conditional name="reference">
                <param name="source" value="server"/>
                <param name="server_genome" value="simulated"/>
            </conditional>
            <param name="window" value="500"/>
            <assert_stdout>
                <has_text text="P1N: 6,929 fragments counted"/>
                <has_text_matching expression="Command: methquant qsea count .*--window 500 .*--alignments history/P1N.bam --sample P1N "/>
            </assert_stdout>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

The first step of a QSEA analysis. It counts the fragments of one library in windows along the
genome, and measures the library's quality in the same pass. Run it on a collection to count all
your samples, and once more on their input (unenriched) libraries if you have them.

To do every step at once, use *methquant qsea run*.

**Input**

Reads from MeDIP-seq, MBD-seq or cfMeDIP-seq, paired or single-end, in any order. CRAM needs its
genome as FASTA. Bisulfite reads belong in *methquant oxbs import*.

Each element's name becomes its sample name, unless the sample table gives another. Use the
same genome and options for all the libraries of a study.

**Output**

A counted library, for *methquant qsea cnv* and *methquant qsea normalize*. Click its name to see
how many fragments were counted, and why the others were left out.
    ]]></help>
    <expand macro="citations"/>
</tool>
