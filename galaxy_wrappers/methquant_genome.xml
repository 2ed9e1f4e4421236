<tool id="methquant_genome" name="methquant genome" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>packs a reference genome for the other steps</description>
    <macros>
        <import>macros.xml</import>
        <import>options/genome.xml</import>
    </macros>
    <expand macro="requirements"/>
    <command><![CDATA[
@METHQUANT@ genome @THREADS@
    --output results/genome.parquet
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
        <expand macro="reference"/>
        <expand macro="options"/>
    </inputs>
    <outputs>
        <expand macro="output_on_reference" name="output" format="parquet" file="genome.parquet" label="Packed genome"/>
    </outputs>
    <tests>
        <test expect_num_outputs="1">
            <conditional name="reference">
                <param name="source" value="server"/>
                <param name="server_genome" value="simulated"/>
            </conditional>
            <output name="output" ftype="parquet">
                <metadata name="dbkey" value="simulated1"/>
            </output>
            <assert_stdout>
                <has_text text="300,000 bases in 2 contigs"/>
            </assert_stdout>
        </test>
        <test expect_failure="true" expect_exit_code="65">
            <conditional name="reference">
                <param name="source" value="history"/>
            </conditional>
            <expand macro="has_error" expression="choose a data set for “Genome file”"/>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Reads a reference genome once and packs it, so that later steps find its CpGs and gaps at once.
The packed genome serves any study, window size and sequence pattern.

**Input**

The genome that the reads were aligned to, as FASTA or 2bit or from this server's list.

**Output**

A packed genome. Choose it wherever a methquant tool or workflow asks for a reference genome. This
is also the way to use one of the server's genomes in the workflows.
    ]]></help>
    <expand macro="citations"/>
</tool>
