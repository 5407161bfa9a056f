# Each target makes the environment that it needs, in .venv.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check
SOURCES := pyproject.toml static/package-lock.json static/vendor.toml

.PHONY: run install verify test lint types check bench programs

run: install
	@exec $(BIN)/glyphlive serve --demo $(if $(SHARE),--share) $(ARGS)

install: .venv/installed

verify: install
	@$(BIN)/glyphlive verify

test: .venv/installed-dev programs
	$(BIN)/pytest --numprocesses 3 --dist worksteal $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check

types: .venv/installed-dev
	$(BIN)/mypy
	cd static && npx --no-install tsc --project .

check: lint types test

bench: .venv/installed-dev programs
	$(BIN)/python -m tests.bench $(ARGS)

programs:
	@tests/support/install-programs

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit("glyphlive needs Python 3.11 or later. Try: make PYTHON=python3.13" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv || { rm -rf .venv; exit 1; }

.venv/installed: $(SOURCES) | $(BIN)/python
	@echo "Installing glyphlive into .venv. This takes about a minute, once."
	@$(INSTALL) --editable .
	@touch $@

.venv/installed-dev: $(SOURCES) | $(BIN)/python
	@echo "Installing glyphlive and its test tools into .venv"
	@$(INSTALL) --editable '.[dev]'
	@touch .venv/installed $@
