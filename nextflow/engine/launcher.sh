#!/bin/sh
# Replaces the `nextflow` command, on the jars that install.sh puts beside it.
engine=$(dirname "$(readlink -f "$0")")
# Without NXF_HOME the plugin system enters development mode.
export NXF_HOME="${NXF_HOME:-$engine/home}" NXF_CLI="nextflow $*"
export NXF_DISABLE_CHECK_LATEST=true NXF_PLUGINS_DEFAULT=false
opens=
for package in java.lang java.io java.nio java.net java.util java.util.concurrent.locks \
    java.util.concurrent.atomic java.nio.file.spi java.util.regex sun.nio.ch sun.nio.fs \
    sun.net.www.protocol.http sun.net.www.protocol.https sun.net.www.protocol.ftp \
    sun.net.www.protocol.file jdk.internal.misc jdk.internal.vm; do
    opens="$opens --add-opens=java.base/$package=ALL-UNNAMED"
done
# Java takes the encoding of file names and arguments from the locale.
case $(locale charmap 2>/dev/null) in UTF-8) ;; *) export LC_ALL=C.UTF-8 ;; esac
archive=-Xshare:auto
[ ! -f "$engine/classes.jsa" ] || archive=-XX:SharedArchiveFile=$engine/classes.jsa
exec java $opens "$archive" -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xlog:disable \
    -XX:+IgnoreUnrecognizedVMOptions --sun-misc-unsafe-memory-access=allow \
    --enable-native-access=ALL-UNNAMED \
    -Djava.awt.headless=true ${NXF_OPTS:-} \
    -cp "$engine/lib/*" nextflow.cli.Launcher "$@"
