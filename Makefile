PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: run test lint check-wheel check-oldest

run: $(VENV)/.run
	$(BIN)/pucore-dashboard $(ARGS)

# `make test SLOW=1` runs the tests that are marked slow as well.
test: $(VENV)/.test
	$(BIN)/python -m pytest -n auto --dist worksteal $(if $(SLOW),,-m "not slow") $(ARGS)

lint: $(VENV)/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

check-wheel: $(VENV)/.run
	$(BIN)/python .ci/check_install.py

check-oldest:
	.ci/oldest

$(VENV)/.run: requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "pucore needs Python 3.11 or newer. Try: make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python install.py $(PIP_ARGS)
	touch $@

$(VENV)/.test: $(VENV)/.run requirements-dev.txt
	$(BIN)/python -m pip install --quiet $(PIP_ARGS) $$(grep == requirements-dev.txt)
	touch $@
