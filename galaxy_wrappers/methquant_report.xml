<tool id="methquant_report" name="methquant report" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>writes a study's quality and findings as PDF and HTML</description>
    <macros>
        <import>macros.xml</import>
        <import>options/report.xml</import>
    </macros>
    <expand macro="requirements"/>
    <command><![CDATA[
@METHQUANT@ report @THREADS@
    --output results/report.html
    --pdf results/report.pdf
    --workbook results/results.xlsx
    --pca results/pca.tsv
    #if 'figures' in str($outputs_options.extras)
        --figures results/figures
    #end if
    #if 'multiqc' in str($outputs_options.extras)
        --multiqc results/multiqc
    #end if
    ]]></command>
    <configfiles>
        <configfile name="job"><![CDATA[
@INIT_JOB@
@OPTIONS@
#set $form['result'] = @RESULTS@
@WRITE_JOB@
        ]]></configfile>
    </configfiles>
    <inputs>
        <expand macro="results"/>
        <expand macro="options">
            <token name="outputs_options">
                <param name="extras" type="select" multiple="true" optional="true" display="checkboxes" label="Also write">
                    <option value="figures">Each figure as a file</option>
                    <option value="multiqc">Content for MultiQC</option>
                </param>
            </token>
        </expand>
    </inputs>
    <outputs>
        <collection name="figures" type="list" label="Figures: ${tool.name} on ${on_string}">
            <discover_datasets directory="results/figures" pattern="__designation_and_ext__"/>
            <filter>'figures' in (outputs_options['extras'] or [])</filter>
        </collection>
        <expand macro="output_list" name="multiqc" format="json" directory="multiqc" suffix="json" label="MultiQC content">
            <filter>'multiqc' in (outputs_options['extras'] or [])</filter>
        </expand>
        <expand macro="output" name="pca" format="tabular" file="pca.tsv" label="Principal components"/>
        <expand macro="output" name="workbook" format="xlsx" file="results.xlsx" label="Workbook (Excel)"/>
        <expand macro="output" name="report_html" format="html" file="report.html" label="Report to download (HTML)"/>
        <expand macro="output" name="report_pdf" format="pdf" file="report.pdf" label="Report"/>
    </outputs>
    <tests>
        <test expect_num_outputs="6">
            <param name="result" value="counts.parquet,profiles.parquet"/>
            <section name="outputs_options">
                <param name="title" value="&lt;b&gt;Müller's study"/>
                <param name="figure_format" value="png"/>
                <param name="extras" value="figures,multiqc"/>
            </section>
            <output_collection name="figures" type="list" min="1"/>
            <output_collection name="multiqc" type="list" min="1"/>
            <output name="report_html" ftype="html">
                <assert_contents>
                    <has_text text="&amp;lt;b&amp;gt;Müller"/>
                    <has_text text="P2T"/>
                </assert_contents>
            </output>
            <output name="report_pdf" ftype="pdf">
                <assert_contents>
                    <has_size min="10000"/>
                </assert_contents>
            </output>
        </test>
        <test expect_failure="true" expect_exit_code="65">
            <param name="result" value="samples.csv"/>
            <expand macro="has_error" expression="“samples.csv” is not a result of methquant"/>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Writes one report of a study, for either analysis: the QC status of each sample, the findings, the
figures, and a methods paragraph with versions and citations.

**Input**

Any outputs of the other methquant tools on one study. The report shows what they hold, so give it
all that you have: counted libraries, counts, profiles, copy number, levels, tests and regions.

**Outputs**

The report as PDF and as HTML, with the same content. Read the QC status first: *warn* asks you to
look at a sample, and *fail* means that its values cannot be trusted.

@REPORT_HELP@
    ]]></help>
    <expand macro="citations"/>
</tool>
