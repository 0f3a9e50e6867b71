PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint test-hosts test-windows bench docs

demo: .venv/core
	$(BIN)/python examples/demo.py

test: lint
	$(BIN)/python -m coverage erase
	$(BIN)/python -m coverage run -m pytest -q -n auto
	$(BIN)/python -m coverage combine --quiet
	$(BIN)/python -m coverage report

lint: .venv/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --platform linux
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32
	$(BIN)/mypy --platform darwin --cache-dir .mypy_cache/darwin
	$(BIN)/lint-imports

test-hosts: .venv/ready
	$(BIN)/python -m tests.hosts.install
	$(BIN)/python -m tests.hosts.offline $(BIN)/pytest -q -n auto -m hosts

test-windows: .venv/ready
	$(BIN)/python -m tests.windows.install
	$(BIN)/python -m tests.hosts.offline $(BIN)/python -m tests.windows.wine $(ARGS)

bench: .venv/ready
	$(BIN)/python -m bench $(ARGS)

docs: .venv/ready
	$(BIN)/python -m tests.generated_docs

# The demo needs none of the extras.
.venv/core: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	touch $@

.venv/ready: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@
