# ONNX Runtime has no build for a later Python yet.
PYTHON ?= python$(file < .python-version)
BIN := .venv/bin
INSTALL ?= $(BIN)/pip install
# The tests start hundreds of processes, each of which would compile all that it imports.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run demo test test-postgres lint messages install

run: install
	$(BIN)/rimay serve $(ARGS)

demo: install
	$(BIN)/rimay demo $(ARGS)

install: .venv/installed

test: .venv/installed-dev .venv/axe .venv/servers
	$(BIN)/pytest --numprocesses 3 --dist loadfile --no-loadscope-reorder $(ARGS)

test-postgres: .venv/installed-dev .venv/servers
	$(BIN)/python -m tests.stack $(BIN)/pytest -m 'database and not models' -k 'not simulated_campaign' $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Needs GNU gettext.
messages: .venv/installed-dev
	$(BIN)/rimay makemessages --locale es --locale qxp --no-location --no-obsolete --no-wrap --ignore tests --ignore benchmarks
	$(BIN)/rimay compilemessages --ignore .venv

# Without npm, the accessibility tests skip.
.venv/axe: | $(BIN)/pip
	-npm install --silent --no-save --no-audit --no-fund --prefix $@ axe-core@4.14.2

# Without micromamba, the tests of production skip unless these are on PATH.
.venv/servers: | $(BIN)/pip
	-micromamba create --quiet --yes --prefix $(CURDIR)/$@ --channel conda-forge postgresql=18 redis-server=8 seaweedfs=4.18 docker-compose

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 14) or sys.exit("Rimay needs Python 3.14: name it with make PYTHON=...")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --constraint constraints.txt --editable '.[asr]'
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --no-compile --constraint constraints.txt --editable '.[asr,dev]'
	@touch $@ .venv/installed
