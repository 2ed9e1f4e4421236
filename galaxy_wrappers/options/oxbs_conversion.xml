<!-- Written by `make generate`; do not edit. -->
<macros>
    <xml name="options">
        <yield name="files"/>
        <section name="chemistry_options" title="Chemistry">
            <param argument="--control-purity" type="float" value="1.0" min="0.5" max="1" label="Purity of the 5hmC control" help="The fraction of the 5hmC control that is 5hmC; the rest is taken as unmodified C."/>
            <param argument="--allow-swapped" type="boolean" truevalue="true" falsevalue="false" checked="false" label="Trust the BS and oxBS labels" help="Go on even if a sample's BS and oxBS data look swapped or identical."/>
            <yield name="chemistry_options"/>
        </section>
    </xml>
    <token name="@OPTIONS@"><![CDATA[
#set $form['control_purity'] = $chemistry_options.control_purity
#set $form['allow_swapped'] = $chemistry_options.allow_swapped
    ]]></token>
</macros>
