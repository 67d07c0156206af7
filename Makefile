PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
DEMO_STORE := build/demo-store

# Outside the checkout, since OpenSearch refuses root and so must be readable by another user.
export SERVICES ?= /var/tmp/minerai-services

.PHONY: install demo test test-services lint schemas

install: $(INSTALLED)

$(INSTALLED): pyproject.toml requirements-dev.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement requirements-dev.txt
	$(BIN)/pip install --quiet --no-deps --no-build-isolation --editable .
	touch $@

demo: install
	@echo "These abstracts and their PMIDs are invented."
	rm -rf $(DEMO_STORE)
	$(BIN)/minerai ingest --source medline examples/invented-abstracts.xml --store $(DEMO_STORE)
	$(BIN)/minerai query --entity imatinib --store $(DEMO_STORE)
	@echo "For your own files: source .venv/bin/activate; minerai ingest --source medline PATH"

test: install
	$(BIN)/pytest

$(SERVICES)/.installed:
	micromamba create --quiet --yes --prefix $(SERVICES) --channel conda-forge opensearch=3.5.0 seaweedfs
	touch $@

ifdef MINERAI_TEST_ELASTICSEARCH
test-services: install
	$(BIN)/pytest tests/services/test_elasticsearch.py
else
test-services: install $(SERVICES)/.installed
	tests/services/offline $(BIN)/pytest tests/services
endif

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

schemas: install
	$(BIN)/python schemas/generate.py
