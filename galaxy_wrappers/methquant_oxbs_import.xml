<tool id="methquant_oxbs_import" name="methquant oxbs import" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>reads bisulfite calls, alignments or arrays</description>
    <macros>
        <import>macros.xml</import>
        <import>options/oxbs_import.xml</import>
    </macros>
    <expand macro="requirements"/>
    <command><![CDATA[
@METHQUANT@ oxbs import @THREADS@
    --output results/calls.parquet
    ]]></command>
    <configfiles>
        <configfile name="job"><![CDATA[
@INIT_JOB@
@OPTIONS@
#set $reads = $library.get('calls') or $library.get('files')
#set $form['calls'] = $reads
#set $form['sample'] = $sample.value or ($reads.name if $reads and $reads.is_collection else $reads)
#set $form['assay'] = $library.get('assay')
#set $form['samples'] = $sample_table if $library.layout == 'arrays' else None
#set $form['genome'] = @GENOME@
#set $sheet['table'] = $sample_table
#set $sheet['columns'] = [$library.get('assay')]
@WRITE_JOB@
        ]]></configfile>
    </configfiles>
    <inputs>
        <expand macro="library" option="calls" formats="@CALL_FORMATS@" label="Methylation calls or alignments" help="Such as a Bismark coverage file or BAM file." table_use="Gives the elements their sample names. It knows liver.bs.cov as the BS library of liver; put other names, or those of arrays, in the column of their assay.">
            <token name="fields">
                <param argument="--assay" type="select" label="Assay" help="How the DNA was treated. No file says so.">
                    <option value="unset">Choose one</option>
                    <option value="bs">Bisulfite (BS)</option>
                    <option value="oxbs">Oxidative bisulfite (oxBS)</option>
                    <option value="emseq">EM-seq</option>
                    <option value="taps">TAPS</option>
                    <option value="tapsb">TAPSβ</option>
                    <option value="tab">TAB-seq</option>
                    <option value="ace">ACE-seq</option>
                    <option value="caps">CAPS</option>
                    <option value="nanopore">Nanopore</option>
                    <validator type="regex" negate="true" message="Choose how the DNA was treated">^unset$</validator>
                </param>
            </token>
            <token name="choice">
                <option value="arrays">None: I have arrays (see the section Arrays)</option>
            </token>
            <token name="case">
                <when value="arrays"/>
            </token>
        </expand>
        <expand macro="reference_for_calls"/>
        <expand macro="options"/>
    </inputs>
    <outputs>
        <expand macro="output_on_reference" name="output" format="parquet" file="calls.parquet" label="Imported calls"/>
    </outputs>
    <tests>
        <test expect_num_outputs="1">
            <conditional name="library">
                <param name="calls" value="control_1.bs.cov.gz" ftype="gz"/>
                <param name="assay" value="bs"/>
            </conditional>
            <output name="output" ftype="parquet">
                <assert_contents>
                    <has_size min="2000"/>
                </assert_contents>
            </output>
            <assert_stdout>
                <has_text text="control_1.bs.cov.gz, bs: 390 sites"/>
            </assert_stdout>
        </test>
        <test expect_num_outputs="1">
            <conditional name="library">
                <param name="calls" value="treated_2.oxbs.cov.gz" ftype="gz"/>
                <param name="assay" value="oxbs"/>
            </conditional>
            <param name="sample_table" value="cultures.csv"/>
            <assert_stdout>
                <has_text text="treated_2, oxbs: 390 sites"/>
            </assert_stdout>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

The first step of an oxBS analysis. It reads what your methylation caller wrote, in whichever format,
into the one format that the later steps use. Run it on your BS collection, and again on your oxBS
collection. No file says how its DNA was treated, so choose the *Assay* each time.

To do every step at once, use *methquant oxbs run*.

**Input**

@CALLS_HELP@

Each element's name becomes its sample name, unless the sample table gives another. A sample's BS and
oxBS libraries must end up with the same name. If you have spike-in controls, give them here and in the later steps.

@ARRAYS_HELP@

**Output**

Imported calls, for *methquant oxbs estimate*. BS calls also serve to calibrate a QSEA study, or to
check one with *methquant compare*.
    ]]></help>
    <expand macro="citations"/>
</tool>
