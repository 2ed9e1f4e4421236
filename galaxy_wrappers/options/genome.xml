<!-- Written by `make generate`; do not edit. -->
<macros>
    <xml name="options">
        <yield name="files"/>
    </xml>
    <token name="@OPTIONS@"><![CDATA[
    ]]></token>
</macros>
