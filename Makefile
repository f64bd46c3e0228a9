PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
PIP_OPTIONS ?=

.PHONY: example test lint docs lock

example: $(VENV)/.installed
	$(BIN)/snakemake --cores all --quiet rules
	@printf '\nPlanted:\n'
	@cut -f 1-3 results/example-cohort/truth_paths.tsv | expand -t 12
	@printf '\nCauses, likeliest first:\n'
	@head -n 7 results/example/causes.tsv | cut -f 1,3-5,9 | expand -t 13
	@printf '\nPaths:\n'
	@head -n 16 results/example/paths.tsv | cut -f 1,2,6-10 | expand -t 6,18,30,42,53,66
	@printf '\nReport: results/example/report.html\n'

test: $(VENV)/.installed
	$(BIN)/pytest --numprocesses 3 --dist loadfile --no-loadscope-reorder

lint: $(VENV)/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile rules workflow
	$(BIN)/snakemake --lint

docs: $(VENV)/.installed
	$(BIN)/python -m genopath.config_page > docs/config.md

lock: $(VENV)/.installed
	$(BIN)/python -m pip install --quiet --upgrade --upgrade-strategy eager --editable '.[dev]'
	sed -i '/^#/!d' requirements.lock
	$(BIN)/python -m pip freeze --exclude-editable >> requirements.lock

$(VENV)/.installed: pyproject.toml requirements.lock
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet $(PIP_OPTIONS) --editable '.[dev]'
	touch $@
