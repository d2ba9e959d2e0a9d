PYTHON ?= python3
BIN := .venv/bin
# The speed baseline and public data sets that benchmarks read.
SHARED ?= ../shared

.PHONY: setup demo test test-slow lint bench constraints

setup: .venv/.ready

.venv/.ready: pyproject.toml constraints.txt
	$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "mempoison needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

demo: setup
	$(BIN)/mempoison run demo

test: setup
	$(BIN)/pytest --quiet --numprocesses auto --maxprocesses 4

test-slow: setup
	$(BIN)/pytest --quiet -m slow

lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: setup
	$(BIN)/python benchmarks/engine.py $(SHARED)/baseline/by_hand.py
	$(BIN)/python benchmarks/grids.py

include make/*.mk
