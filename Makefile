PYTHON ?= $(shell command -v python3.11 || command -v python3)
BIN := .venv/bin

# Tests start the command hundreds of times, and each would compile the source again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint schemas

# The demo shows results and gates nothing, so CI may use the embedded judge. Short chunks keep its prompts quick.
demo: .venv/installed
	$(BIN)/synth generate sample_docs -n 5 -o goldens.jsonl
	CI= $(BIN)/synth eval goldens.jsonl --app baseline --docs sample_docs --chunk-size 64 \
		--metric evidence_recall --metric answer_precision --min-pass-rate 0 --ignore-errors --html demo-report.html
	@echo "The report is demo-report.html. Open it in a browser."

test: .venv/installed-dev
	$(BIN)/pytest -n auto -m "not embedded"
	$(BIN)/pytest -m embedded

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

schemas: .venv/installed
	$(BIN)/python schemas/generate.py
	$(BIN)/synth metrics --reference > docs/metrics.md

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@ .venv/installed
