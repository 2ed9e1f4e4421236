#!/bin/sh
# create-venv.sh PYTHON VERSION TOOLCHAIN: create .venv with pip, from the interpreter PYTHON.
# If that is missing, Python VERSION is first installed under TOOLCHAIN, by micromamba or by uv.
set -eu
python=$1
version=$2
toolchain=$3
if "$python" -c 'import ensurepip' 2>/dev/null; then
    exec "$python" -m venv .venv
fi
if command -v micromamba >/dev/null; then
    prefix=$toolchain/python-$version
    [ -x "$prefix/bin/python" ] || micromamba create --quiet --yes --prefix "$prefix" \
        --override-channels --channel conda-forge "python=$version" pip
    exec "$prefix/bin/python" -m venv .venv
fi
python3 -c 'import ensurepip' 2>/dev/null || containers/require.sh - python3-venv
python3 -m venv "$toolchain/uv"
"$toolchain/uv/bin/pip" install --quiet uv
"$toolchain/uv/bin/uv" venv --quiet --seed --allow-existing --python "$version" .venv
