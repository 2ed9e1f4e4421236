#!/bin/sh
# install.sh ENGINE DIRECTORY: build DIRECTORY/nextflow, from the jars that pom.xml lists for ENGINE.
# Nextflow's own installer needs its makers' web site; this needs only a Maven repository.
set -eu
script_directory=$(dirname "$0")
engine=$1
directory=$2
"$script_directory/../../containers/require.sh" java default-jre-headless
"$script_directory/../../containers/require.sh" mvn maven
rm -rf "$directory"
mvn --batch-mode --quiet --file "$script_directory/pom.xml" --activate-profiles "$engine" \
    dependency:copy-dependencies -DincludeScope=runtime -DoutputDirectory="$directory/lib"
install "$script_directory/launcher.sh" "$directory/launcher"

# The classes that one run loads are archived, which shortens every later start.
cd "$directory"
printf '%s\n' 'process P {' 'script:' '"true"' '}' 'workflow {' 'P()' '}' > startup.nf
NXF_OPTS=-XX:ArchiveClassesAtExit=classes.jsa ./launcher -quiet run startup.nf
rm -rf startup.nf work .nextflow*
mv launcher nextflow
