#!/bin/sh
# require.sh COMMAND PACKAGE...: install the Debian packages, unless COMMAND is on PATH.
# With - for COMMAND, the caller has already found them missing.
set -eu
required_command=$1
shift
[ "$required_command" != - ] && command -v "$required_command" >/dev/null && exit
if ! command -v apt-get >/dev/null; then
    echo "Install the equivalent of these Debian packages, and try again: $*" >&2
    exit 1
fi
sudo=$([ "$(id -u)" = 0 ] || echo sudo)
# Parallel make jobs take turns, by a lock on this script.
exec 9< "$0"
flock 9
$sudo apt-get update -qq
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$@" >/dev/null
