<!-- Written by `make generate`; do not edit. -->
<macros>
    <xml name="options">
        <param argument="--counts" type="data" format="parquet" optional="true" label="Normalised counts" help="Required. Output of “methquant qsea normalize”."/>
        <yield name="files"/>
        <repeat name="normal_group_list" title="Group of normal samples" help="The group that makes up the panel. By default, groups named like 'normal' or 'control'; with none, all samples.">
            <param argument="--normal-group" type="text" optional="true" label="Group of normal samples">
                <expand macro="single_line_validator"/>
            </param>
        </repeat>
    </xml>
    <token name="@OPTIONS@"><![CDATA[
#set $form['counts'] = $counts
#set $form['normal_group'] = [item['normal_group'] for item in $normal_group_list]
    ]]></token>
</macros>
