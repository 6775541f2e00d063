PYTHON ?= python3
BIN := .venv/bin
SUDO := $(if $(filter 0,$(shell id -u)),,sudo)

.PHONY: demo test unit lint pytest install llama chromium pins

demo: install
	$(BIN)/consensus demo

test: lint pytest

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

pytest: install
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile $(PYTEST_FLAGS)

# The tests that need no server and no model.
unit: install
	$(BIN)/pytest --numprocesses 2 tests/unit $(PYTEST_FLAGS)

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt | $(BIN)/uv
	$(BIN)/uv pip install --python $(BIN)/python --compile-bytecode \
		--constraints constraints.txt --group dev --editable .
	$(BIN)/python -m compileall -q reasoning_consensus
	touch $@

# The tests that need a real llama-server skip without it. It takes about 1 GB.
llama: .venv/llama/installed
	.venv/llama/bin/llama-server --version

.venv/llama/installed: tools/install_llama.py | install
	$(BIN)/python tools/install_llama.py $(@D)
	touch $@

# The tests of Browser and of the audit page skip without it.
chromium:
	command -v "$${CHROMIUM:-chromium}" || { $(SUDO) apt-get update --quiet && $(SUDO) env \
		DEBIAN_FRONTEND=noninteractive apt-get install --yes --quiet --no-install-recommends \
		chromium fonts-liberation; }

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed. Name one, as in: make demo PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv

# Run after changing the dependencies. Unlike uv.lock, this form records no registry's address.
pins: | $(BIN)/uv
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		pyproject.toml --group dev --output-file constraints.txt
