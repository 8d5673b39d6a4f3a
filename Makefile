PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --disable-pip-version-check -c constraints.txt
BUILD_INPUTS := pyproject.toml setup.py constraints.txt $(wildcard src/peeksum/chunking/native/*)

.PHONY: demo install test lint fuzz

demo: .venv/.peeksum
	$(BIN)/peeksum summarize examples/estuary-report.md

install: .venv/.extras

test: install
	$(BIN)/python -m pytest -n auto --dist loadfile

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy src

fuzz:
	sh tests/chunking/fuzz/run.sh

$(BIN)/python:
	$(PYTHON) -m venv .venv

# The demo does not wait for Ray and the development tools.
.venv/.peeksum: $(BUILD_INPUTS) | $(BIN)/python
	$(PIP) -e .
	$(BIN)/python -m compileall -q src
	touch $@

.venv/.extras: $(BUILD_INPUTS) | $(BIN)/python
	$(PIP) -e '.[ray,datasets,ocr,chat,dev]'
	$(BIN)/python -m compileall -q src
	touch $@ .venv/.peeksum
