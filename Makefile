PYTHON_VERSION := $(shell cat .python-version)
PYTHON ?= python$(PYTHON_VERSION)
# Engines, base images and environments that are slow to build, kept outside the checkout.
TOOLCHAIN ?= $(HOME)/.cache/methquant
MICROMAMBA ?= micromamba
IS_ROOT := $(filter 0,$(shell id -u))
BIN := .venv/bin
INSTALLED := .venv/.installed
BIGWIG := .venv/.bigwig
export PATH := $(CURDIR)/$(BIN):$(PATH)

.DEFAULT_GOAL := install
.PHONY: install demo lint lint-actions browser report-tools test test-unit test-workflows \
	generate lock bench accuracy

include nextflow/rules.mk containers/rules.mk galaxy_wrappers/rules.mk

install: $(INSTALLED)

$(BIN)/uv:
	.ci/create-venv.sh $(PYTHON) $(PYTHON_VERSION) $(TOOLCHAIN)
	$(BIN)/python -m pip install --quiet uv

$(INSTALLED): requirements-dev.lock | $(BIN)/uv
	$(BIN)/uv pip install --quiet --python .venv --compile-bytecode -r requirements-dev.lock
	$(BIN)/uv pip install --quiet --python .venv --no-deps --editable .
	$(BIN)/python -m compileall -q tools
	$(BIN)/methquant compile
	touch $@

# pybigtools is built from Rust source, for Python 3.14 only against the stable ABI. Where there is
# no cargo and no recent Debian package of it, the build backend, maturin, downloads a toolchain.
$(BIGWIG): requirements.lock | $(INSTALLED)
	containers/require.sh cc gcc libc6-dev
	! grep -qs bookworm /etc/os-release || containers/require.sh cargo cargo-web
	PYO3_USE_ABI3_FORWARD_COMPATIBILITY=1 \
		$(BIN)/uv pip install --quiet --python .venv --constraints $< pybigtools
	touch $@

# A program from conda-forge, in an environment named after its package.
$(TOOLCHAIN)/%/conda-meta:
	$(MICROMAMBA) create --quiet --yes --prefix $(@D) --override-channels --channel conda-forge $*

demo: $(INSTALLED)
	methquant simulate qsea --outdir demo/medip --capture mbd
	methquant qsea run --samples demo/medip/samples.csv --genome demo/medip/genome.fa \
		--genes demo/medip/genes.gtf --cnv-window 100000 --outdir demo/medip-results
	methquant simulate oxbs --outdir demo/oxbs
	methquant oxbs run --samples demo/oxbs/samples.csv --controls demo/oxbs/controls.bed \
		--outdir demo/oxbs-results

lint: $(INSTALLED)
	ruff check .
	ruff format --check .
	mypy
	lint-imports

lint-actions: $(TOOLCHAIN)/actionlint/conda-meta $(TOOLCHAIN)/shellcheck/conda-meta
	$(TOOLCHAIN)/actionlint/bin/actionlint -shellcheck $(TOOLCHAIN)/shellcheck/bin/shellcheck

browser:
	containers/require.sh chromium chromium

# The tests open the report in a browser, and load the results in R.
report-tools: browser
	Rscript -e 'loadNamespace("SummarizedExperiment")' >/dev/null 2>&1 \
		|| containers/require.sh - r-base-core r-bioc-summarizedexperiment

test-unit: $(INSTALLED) $(BIGWIG) report-tools
	pytest --numprocesses auto --dist loadfile tests/unit

test-workflows: $(INSTALLED) nextflow-engine read-tools
	pytest --git-aware tests/workflows

test: lint lint-galaxy test-unit test-workflows

generate: generate-nextflow generate-galaxy
	python docs/generate.py

lock: | $(BIN)/uv
	uv pip compile --quiet --universal --python-version $(PYTHON_VERSION) --upgrade --no-header \
		--generate-hashes pyproject.toml --extra bigwig --output-file requirements.lock
	uv pip compile --quiet --universal --python-version $(PYTHON_VERSION) --upgrade --no-header \
		--no-annotate pyproject.toml --group dev --constraints requirements.lock \
		--output-file requirements-dev.lock

bench: $(INSTALLED)
	python -m tests.benchmarks.speed --scratch $(TOOLCHAIN)/bench $(BENCH)

accuracy: $(INSTALLED)
	python -m tests.benchmarks.accuracy $(or $(METHQUANT_REFERENCE_DATA),../shared/data)
