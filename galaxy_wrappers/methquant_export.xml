<tool id="methquant_export" name="methquant export" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>writes results as a table or as browser tracks</description>
    <macros>
        <import>macros.xml</import>
        <import>options/export.xml</import>
    </macros>
    <expand macro="requirements"/>
    <command><![CDATA[
@METHQUANT@ export @THREADS@
    #if $product.what == 'tracks'
        --tracks results/tracks
    #else
        --output results/export
    #end if
    ]]></command>
    <configfiles>
        <configfile name="job"><![CDATA[
@INIT_JOB@
@OPTIONS@
#set $form['result'] = @RESULTS@
#set $form['genome'] = @GENOME@
#set $form['format'] = $product.format
@WRITE_JOB@
        ]]></configfile>
    </configfiles>
    <inputs>
        <expand macro="results"/>
        <conditional name="product">
            <param name="what" type="select" label="Write">
                <option value="file">One table or track</option>
                <option value="tracks">A browser track for each sample and value</option>
            </param>
            <when value="file">
                <param argument="--format" type="select" label="Format" help="bedGraph and bigWig hold one value of one sample.">
                    <option value="tsv" selected="true">Table</option>
                    <option value="bed">BED</option>
                    <option value="bedgraph">bedGraph</option>
                    <option value="bigwig">bigWig</option>
                    <option value="h5ad">AnnData (h5ad)</option>
                </param>
            </when>
            <when value="tracks">
                <param argument="--format" type="select" label="Format">
                    <option value="bigwig">bigWig</option>
                    <option value="bedgraph">bedGraph</option>
                </param>
            </when>
        </conditional>
        <expand macro="optional_reference" use="Gives bigWig files the full length of each chromosome."/>
        <expand macro="options"/>
    </inputs>
    <outputs>
        <expand macro="output_on_reference" name="output" format="tabular" file="export" label="Exported values">
            <filter>product['what'] == 'file'</filter>
            <change_format>
                <when input="product.format" value="bed" format="bed"/>
                <when input="product.format" value="bedgraph" format="bedgraph"/>
                <when input="product.format" value="bigwig" format="bigwig"/>
                <when input="product.format" value="h5ad" format="h5ad"/>
            </change_format>
        </expand>
        <expand macro="output_list" name="tracks" format="bigwig" directory="tracks" suffix="bw" label="Browser tracks">
            <expand macro="discovered_files" format="bed" pattern="tracks/(?P&lt;designation&gt;[^/]+)\.bed"/>
            <expand macro="discovered_files" format="bedgraph" pattern="tracks/(?P&lt;designation&gt;[^/]+)\.bed[gG]raph"/>
            <filter>product['what'] == 'tracks'</filter>
        </expand>
        <expand macro="messages">
            <filter>product['what'] == 'tracks'</filter>
        </expand>
    </outputs>
    <tests>
        <test expect_num_outputs="1">
            <param name="result" value="counts.parquet"/>
            <conditional name="product">
                <param name="format" value="bedgraph"/>
            </conditional>
            <param name="value" value="counts"/>
            <section name="samples_options">
                <repeat name="only_list">
                    <param name="only" value="P1T"/>
                </repeat>
            </section>
            <output name="output" ftype="bedgraph">
                <assert_contents>
                    <has_line line="chr1&#9;111000&#9;111250&#9;12"/>
                </assert_contents>
            </output>
        </test>
        <test expect_num_outputs="2">
            <param name="result" value="methylation.parquet"/>
            <conditional name="product">
                <param name="what" value="tracks"/>
                <param name="format" value="bedgraph"/>
            </conditional>
            <output_collection name="tracks" type="list" min="4">
                <element name="P1T.beta" ftype="bedgraph">
                    <assert_contents>
                        <has_text_matching expression="chr1\t111000\t111250\t0\.\d"/>
                    </assert_contents>
                </element>
            </output_collection>
        </test>
        <test expect_num_outputs="1">
            <param name="result" value="methylation.parquet"/>
            <conditional name="product">
                <param name="format" value="h5ad"/>
            </conditional>
            <output name="output" ftype="h5ad">
                <assert_contents>
                    <has_h5_keys keys="X,obs,var"/>
                </assert_contents>
            </output>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Turns the Parquet results of either analysis into a table that opens in Galaxy or a spreadsheet, or
into tracks for IGV or the UCSC browser.

**Input**

Results of one study: methylation levels, 5mC and 5hmC levels, normalised counts or tests. To get a
row for each promoter, island or array probe in place of each window, give those as *Regions*.

**Output**

One file with a column for each sample and value, or a collection of tracks named ``SAMPLE.VALUE``.
Coordinates start at 0, as in BED files, and ``NA`` marks a value that could not be estimated.

Galaxy offers its links to genome browsers only for data with a genome build. Outputs take the build
of their inputs, or of the server's genome that you choose here.
    ]]></help>
    <expand macro="citations"/>
</tool>
