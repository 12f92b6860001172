PYTHON ?= python3
BIN := .venv/bin

.PHONY: install demo test lint services

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	$(BIN)/python -m compileall -q builder
	touch $@

demo: install
	$(BIN)/python fixtures/demo.py

test: install services
	$(BIN)/pytest $(ARGS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

services:
	@tests/install-services
