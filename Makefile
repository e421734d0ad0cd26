PYTHON ?= python3
BIN := .venv/bin
ARGS ?=

# Python compiles the modules that are used, a fraction of those installed, and must keep them.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: up quick test lint smoke lock

up: .venv/.runtime ## Run the service. Pass options like this: make up ARGS="--port 9000"
	@exec $(BIN)/teamlore up $(ARGS)

quick: .venv/.dev ## Ruff, the tests that need no server, and those of writing and recall.
	$(BIN)/ruff check .
	$(BIN)/pytest -q --numprocesses=2 --dist=loadfile -m quick $(ARGS)

test: .venv/.dev
	tests/install-programs .venv
	PATH="$(CURDIR)/$(BIN):$$PATH" $(BIN)/pytest -q --numprocesses=2 --dist=loadfile --no-loadscope-reorder $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python -W ignore::RuntimeWarning manage.py makemigrations --check --dry-run

smoke: .venv/.dev ## Install the wheel outside the checkout, and run the loop against it.
	$(BIN)/python -m tests.smoke

lock: .venv/.dev ## After changing the dependencies in pyproject.toml.
	$(BIN)/uv pip compile -q --universal --python-version 3.11 --no-header --no-annotate \
		pyproject.toml -o requirements.lock
	$(BIN)/uv pip compile -q --universal --python-version 3.11 --no-header --no-annotate \
		pyproject.toml --extra dev -c requirements.lock -o requirements-dev.lock

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.runtime: requirements.lock | $(BIN)/python
	@echo "Installing Python packages..."
	$(BIN)/python -m pip install -q -r requirements.lock -e .
	@touch $@

.venv/.dev: requirements-dev.lock | $(BIN)/python
	@echo "Installing Python packages..."
	$(BIN)/python -m pip install -q -c requirements-dev.lock uv
	$(BIN)/uv pip install -q --python $(BIN)/python -r requirements-dev.lock -e .
	@touch $@ .venv/.runtime
