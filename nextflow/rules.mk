.PHONY: nextflow-engine read-tools generate-nextflow test-nextflow test-slurm test-bucket

# Named after their recipe, so that checkouts can share them.
NEXTFLOW_ENGINES := $(TOOLCHAIN)/nextflow-$(firstword $(shell cat nextflow/engine/* | cksum))

$(NEXTFLOW_ENGINES)/%/nextflow:
	nextflow/engine/install.sh $* $(@D)

$(BIN)/nextflow $(BIN)/nextflow-strict $(BIN)/nextflow-s3: $(BIN)/%: $(NEXTFLOW_ENGINES)/%/nextflow
	mkdir -p $(BIN)
	ln -sf $< $@

# Maven's local repository is not safe for parallel downloads.
$(NEXTFLOW_ENGINES)/nextflow-strict/nextflow: | $(NEXTFLOW_ENGINES)/nextflow/nextflow
$(NEXTFLOW_ENGINES)/nextflow-s3/nextflow: | $(NEXTFLOW_ENGINES)/nextflow-strict/nextflow

nextflow-engine: $(BIN)/nextflow $(BIN)/nextflow-strict

read-tools:
	containers/require.sh bwa bwa
	containers/require.sh fastp fastp
	containers/require.sh samtools samtools

generate-nextflow: $(INSTALLED)
	$(BIN)/python nextflow/generate.py

test-nextflow: $(INSTALLED) nextflow-engine read-tools
	$(BIN)/pytest --git-aware tests/workflows/test_nextflow*

test-slurm: $(INSTALLED) nextflow-engine
	containers/require.sh slurmctld slurm-wlm munge
	containers/require.sh ip iproute2
	unshare --net tests/platforms/with-slurm.sh $(BIN)/pytest tests/platforms/slurm.py

test-bucket: $(INSTALLED) $(BIN)/nextflow-s3 $(TOOLCHAIN)/seaweedfs/conda-meta
	containers/require.sh ip iproute2
	unshare --net $(if $(IS_ROOT),,--map-root-user) tests/platforms/with-s3.sh \
		$(TOOLCHAIN)/seaweedfs/bin/weed $(BIN)/pytest tests/platforms/bucket.py
