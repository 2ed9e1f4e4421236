.PHONY: container-engine image reads-image sif reads-sif test-containers test-apptainer

VERSION := $(shell cut -d'"' -f2 tools/methquant/version.py)
IMAGE ?= localhost/methquant:$(VERSION)
READS_IMAGE ?= localhost/methquant-reads:$(VERSION)
SIF ?= build/methquant-$(VERSION).sif
READS_SIF ?= build/methquant-reads-$(VERSION).sif
ENGINE ?= podman
CPU ?= $(if $(filter x86_64,$(shell uname -m)),x86-64-v2,generic)
CERTIFICATES := id=certificates,src=$(SSL_CERT_FILE)

# With podman, apt and micromamba, the base is built from packages, so no image registry is needed.
DEBIAN_BASE := localhost/methquant-base:python$(PYTHON_VERSION)
CAN_BOOTSTRAP := $(and $(shell command -v apt-get),$(shell command -v micromamba))
BASE_IMAGE ?= $(if $(and $(filter podman,$(ENGINE)),$(CAN_BOOTSTRAP)),$(DEBIAN_BASE))

ifdef IS_ROOT
export CONTAINERS_CONF ?= $(CURDIR)/containers/podman.conf
endif

container-engine:
ifeq ($(ENGINE),podman)
	containers/require.sh podman podman runc uidmap
endif
ifeq ($(BASE_IMAGE),$(DEBIAN_BASE))
	podman image exists $(DEBIAN_BASE) || containers/debian-base.sh $(DEBIAN_BASE) $(PYTHON_VERSION)
endif

BUILD_IMAGE = $(ENGINE) build --network host $(if $(BASE_IMAGE),--build-arg BASE_IMAGE=$(BASE_IMAGE)) \
	--build-arg VERSION=$(VERSION) $(if $(SOURCE),--build-arg SOURCE=$(SOURCE)) \
	--build-arg REVISION=$(shell git describe --always --abbrev=40 --dirty --exclude '*')

image: container-engine
	$(BUILD_IMAGE) --file containers/Containerfile --tag $(IMAGE) --build-arg IMAGE=$(IMAGE) \
		--build-arg CPU=$(CPU) $(if $(SSL_CERT_FILE),--secret $(CERTIFICATES)) .

reads-image: container-engine
	$(BUILD_IMAGE) --file containers/reads.Containerfile --tag $(READS_IMAGE) containers

APPTAINER_ENVIRONMENT := $(if $(shell command -v apptainer),,$(TOOLCHAIN)/apptainer/conda-meta)
WITH_APPTAINER := PATH="$$PATH:$(TOOLCHAIN)/apptainer/bin"

# $(call build_sif,IMAGE,FILE)
define build_sif
	mkdir -p $(dir $(2))
	rm -f $(2).tar
	$(ENGINE) save --output $(2).tar $(1)
	$(WITH_APPTAINER) apptainer build --force $(2) docker-archive:$(2).tar
	rm $(2).tar
endef

sif: image $(APPTAINER_ENVIRONMENT)
	$(call build_sif,$(IMAGE),$(SIF))

reads-sif: reads-image $(APPTAINER_ENVIRONMENT)
	$(call build_sif,$(READS_IMAGE),$(READS_SIF))

test-containers: image reads-image $(INSTALLED) nextflow-engine
	METHQUANT_IMAGE=$(IMAGE) METHQUANT_READS_IMAGE=$(READS_IMAGE) \
		$(BIN)/pytest --git-aware tests/platforms/podman.py tests/platforms/test_podman.yml

test-apptainer: sif $(INSTALLED) nextflow-engine
	$(WITH_APPTAINER) METHQUANT_IMAGE=$(abspath $(SIF)) $(BIN)/pytest tests/platforms/apptainer.py

# What MultiQC needs beyond requirements.lock, less its image export, its AI summaries and the
# second of polars' two runtimes, which together are larger than the rest.
containers/multiqc.lock: requirements.lock | $(INSTALLED)
	printf '%s\n' boto3 kaleido polars-runtime-32 tiktoken > $@.excluded
	grep '^multiqc==' requirements-dev.lock | $(BIN)/uv pip compile - --quiet --universal \
		--python-version $(PYTHON_VERSION) --upgrade --generate-hashes --no-header --no-annotate \
		--output-file $@ --constraints $< --excludes $@.excluded \
		$$(sed -n 's/==.*//; s/^[a-z]/--no-emit-package &/p' $<)
	rm $@.excluded
