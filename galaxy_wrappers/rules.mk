.PHONY: generate-galaxy lint-galaxy serve-galaxy test-galaxy test-galaxy-workflows \
	galaxy-test-data galaxy-screenshots

# Galaxy and planemo each pin their dependencies, so each has an environment of its own. Its
# directory is named after its requirements, so that checkouts can share it.
galaxy_digest = $(firstword $(shell cat $(1) | cksum))
GALAXY_ENV := $(TOOLCHAIN)/galaxy-$(call galaxy_digest,galaxy_wrappers/testing/galaxy.txt)
PLANEMO_ENV := $(TOOLCHAIN)/planemo-$(call galaxy_digest,galaxy_wrappers/testing/planemo.txt)

$(GALAXY_ENV)/installed $(PLANEMO_ENV)/installed: $(TOOLCHAIN)/%/installed: | $(INSTALLED)
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(@D)
	$(BIN)/uv pip install --quiet --python $(@D) $(if $(filter planemo-%,$*),--compile-bytecode) \
		--overrides galaxy_wrappers/testing/overrides.txt \
		--requirements galaxy_wrappers/testing/$(firstword $(subst -, ,$*)).txt
	touch $@

GALAXY_PREREQUISITES := $(INSTALLED) $(GALAXY_ENV)/installed $(PLANEMO_ENV)/installed
WITH_GALAXY := $(PLANEMO_ENV)/bin/python galaxy_wrappers/testing/server.py \
	--galaxy-bin $(GALAXY_ENV)/bin --methquant-bin $(BIN) --log build/galaxy.log
GALAXY_PYTEST := $(PLANEMO_ENV)/bin/python -m pytest
PLANEMO := $(PLANEMO_ENV)/bin/planemo

generate-galaxy: $(INSTALLED) $(PLANEMO_ENV)/installed
	$(BIN)/python galaxy_wrappers/generate.py
	$(PLANEMO_ENV)/bin/python galaxy_wrappers/workflows/build.py

galaxy-test-data: $(INSTALLED)
	$(BIN)/python galaxy_wrappers/testing/make_test_data.py

# version_bumped would ask the public Tool Shed.
lint-galaxy: $(PLANEMO_ENV)/installed
	$(PLANEMO_ENV)/bin/python galaxy_wrappers/workflows/build.py --check
	$(PLANEMO) lint --fail_level warn --report_level warn galaxy_wrappers/methquant_*.xml
	$(PLANEMO) shed_lint --fail_level warn --report_level warn --skip version_bumped galaxy_wrappers
	$(PLANEMO) workflow_lint --iwc --fail_level warn galaxy_wrappers/workflows/*/

serve-galaxy: $(GALAXY_PREREQUISITES)
	$(WITH_GALAXY)

test-galaxy: $(GALAXY_PREREQUISITES) browser image
	$(WITH_GALAXY) --engine $(ENGINE) $(GALAXY_PYTEST) galaxy_wrappers/testing

test-galaxy-workflows: $(GALAXY_PREREQUISITES)
	$(WITH_GALAXY) $(GALAXY_PYTEST) galaxy_wrappers/testing/test_workflows.py

galaxy-screenshots: $(GALAXY_PREREQUISITES) browser
	GALAXY_SCREENSHOTS=docs/images \
		$(WITH_GALAXY) $(GALAXY_PYTEST) galaxy_wrappers/testing/test_tutorial.py
