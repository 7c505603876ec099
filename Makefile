# make run [LOCATION=bergen] [SOURCE=unimib ACTIVITY=Running] [SEED=1] [PROFILE=paper] [DEVICE=cpu]
# make test | make lab [OPTIONS=--allow-root] | make papers [DEVICE=cpu] | make full-size | make docs | make lock
# The first of these sets up .venv; TORCH_INDEX=https://download.pytorch.org/whl/cpu keeps it small.

PYTHON ?= python3
# An active conda environment from environment.yml already has everything.
ifeq ($(CONDA_DEFAULT_ENV),gaussgan)
BIN := $(CONDA_PREFIX)/bin
else
BIN := $(CURDIR)/.venv/bin
INSTALLED := .venv/installed
endif
export PATH := $(BIN):$(PATH)

# Kernels start in other folders, so they need an absolute path.
ifdef GAUSSGAN_DATA
override GAUSSGAN_DATA := $(shell $(PYTHON) -c \
	'import os, sys; print(os.path.abspath(os.path.expanduser(sys.argv[1])))' "$(GAUSSGAN_DATA)")
export GAUSSGAN_DATA
endif

# Every kernel, worker and command takes its device from this.
ifdef DEVICE
export GAUSSGAN_DEVICE := $(DEVICE)
endif

PYTEST := OMP_NUM_THREADS=1 "$(BIN)/python" -m pytest -q -n auto --maxprocesses 4 --dist loadfile

.PHONY: run test lint lab papers full-size docs lock

run: $(INSTALLED)
	"$(BIN)/python" -m gaussgan_lib.cli.lessons --location="$(LOCATION)" --source="$(SOURCE)" \
		--activity="$(ACTIVITY)" --profile="$(PROFILE)" $(if $(SEED),--seed="$(SEED)")

test: lint
	runs=$$(mktemp -d) && trap 'rm -rf "$$runs"' EXIT && GAUSSGAN_PROFILE=smoke GAUSSGAN_RUNS=$$runs \
		$(PYTEST) --nbval-lax --nbval-current-env notebooks
	$(PYTEST) tests

lint: $(INSTALLED)
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"

lab: $(INSTALLED)
	"$(BIN)/jupyter" lab --config notebooks/.lab/config.py $(OPTIONS)

# Both papers as published: their data, model sizes and seeds. It takes days on one GPU.
papers: $(INSTALLED)
	for plan in paper_running paper_jumping paper; do \
		"$(BIN)/gaussgan" sweep papermill_runs/$$plan.yml || exit; done
	"$(BIN)/gaussgan" claims papermill_runs/paper/motion.csv papermill_runs/paper/results.csv

# Scores the committed full-size models again, without training.
full-size: $(INSTALLED)
	"$(BIN)/python" scripts/full_size.py score
	"$(BIN)/python" scripts/fill_docs.py

docs: $(INSTALLED)
	"$(BIN)/python" scripts/fill_docs.py

.venv/installed: pyproject.toml requirements.lock
	$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or newer is needed: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	.venv/bin/python -m pip install $(if $(TORCH_INDEX),--extra-index-url "$(TORCH_INDEX)") \
		--constraint requirements.lock torch
	.venv/bin/python -m pip install --constraint requirements.lock --editable ".[test]"
	touch $@

# Pins the newest of everything but torch, whose pin is changed by hand.
lock:
	$(PYTHON) -m venv --clear .venv-lock
	.venv-lock/bin/python -m pip install --quiet --no-compile $$(grep '^torch==' requirements.lock)
	.venv-lock/bin/python -m pip install --quiet --no-compile --editable ".[test]"
	.venv-lock/bin/python -m pip list --format=freeze --exclude-editable --exclude pip \
		| sed 's/+.*//' > requirements.lock
	rm -rf .venv-lock
