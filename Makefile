# `make help` lists the targets.

PYTHON ?= python3
JOBS ?= auto
BENCH_ENV ?= .venv-bench
SITE ?= build/site

# An active environment is used if it has the project and its tools. Otherwise the targets set up
# .venv, so that nothing is ever installed into an environment that is not ours.
HAS_TOOLS := from importlib.util import find_spec; assert find_spec('bayeslab') and find_spec('xdist')
ACTIVE := $(if $(VIRTUAL_ENV)$(CONDA_PREFIX),$(shell python -c "$(HAS_TOOLS)" 2>/dev/null && echo yes))
ifeq ($(ACTIVE),yes)
PY := python
READY :=
else
PY := .venv/bin/python
READY := .venv/.installed
export PATH := $(CURDIR)/.venv/bin:$(PATH)
endif

# Every notebook run starts a new Python, and without bytecode its imports take twice as long.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: help lab run test test-slow lint notebooks site bench

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "  make %-10s %s\n", $$1, $$2}' Makefile

# Serving the whole checkout lets a notebook's links reach the manual.
lab: $(READY) ## Open the course in JupyterLab
	$(PY) -m jupyterlab --allow-root --LabApp.default_url=/lab/tree/notebooks/00_start_here.ipynb $(ARGS)

run: $(READY) ## Run every notebook (or ONLY=name) through papermill, into build/run with HTML
	$(PY) -m bayeslab run $(or $(ONLY),$(basename $(notdir $(sort $(wildcard notebooks/*.ipynb))))) --html --out build/run

test: $(READY) ## Run the quick tests, the doctests, and nbval on every notebook
	$(PY) -m pytest -m "not slow" -n $(JOBS) --dist loadscope

test-slow: $(READY) ## Run other seeds and sizes, long simulations, the install, browser and site tests
	$(PY) -m pytest -m slow -n $(JOBS) --dist worksteal

lint: $(READY) ## Check style, types and the direction of imports
	$(PY) -m ruff check
	$(PY) -m ruff format --check
	$(PY) -m mypy
	$(PY:python=lint-imports)

notebooks: $(READY) ## Refresh the stored outputs of every notebook (or ONLY=name) from its .py
	PYTHONPATH=tests $(PY) -m support.refresh $(ONLY)

site: $(READY) ## Build the course and the manual as a static site, in build/site (to serve at URL=)
	$(PY) -m sphinx -q --fail-on-warning --fresh-env --conf-dir docs/site --define "site_url=$(URL)" \
		--doctree-dir $(SITE)-doctrees . $(SITE)
	@echo "Open $(SITE)/index.html"

bench: $(BENCH_ENV)/.installed ## Time bayeslab against its peers, in an environment of their own
	$(BENCH_ENV)/bin/python tests/benchmarks/run.py $(ARGS)

.venv/.installed: pyproject.toml constraints.txt
	test -x .venv/bin/python || $(PYTHON) -m venv .venv
	.venv/bin/python -m pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@

$(BENCH_ENV)/.installed: pyproject.toml
	test -x $(BENCH_ENV)/bin/python || $(PYTHON) -m venv $(BENCH_ENV)
	$(BENCH_ENV)/bin/python -m pip install --quiet --editable ".[bench,cluster]"
	touch $@
