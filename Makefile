# Needs Python 3.11 or later. Each target first installs what it needs into .venv.
#   make demo                  the main job, on synthetic music
#   make scan MUSIC=~/Music    analyse your own folder
#   make serve MUSIC=~/Music   the same, with the web page open meanwhile
#   make test                  the tests
#   make lint                  ruff, mypy, import-linter, and Deno for the page

VENV ?= .venv
ifeq ($(OS),Windows_NT)
PYTHON ?= python
BIN := $(VENV)/Scripts
FOLDER = "$(value MUSIC)"
else
PYTHON ?= python3
BIN := $(VENV)/bin
FOLDER = '$(subst ','\'',$(value MUSIC))'
endif
INSTALL := "$(BIN)/python" -m pip install --quiet --disable-pip-version-check --editable
TOUCH := "$(BIN)/python" -c "import sys; open(sys.argv[1], 'w').close()"

.PHONY: demo scan serve test lint

demo: $(VENV)/installed
	"$(BIN)/tunekin" demo

scan serve: $(VENV)/installed
	"$(BIN)/tunekin" $@ $(if $(value MUSIC),$(FOLDER))

test: $(VENV)/installed-dev
	"$(BIN)/python" -m pytest -n auto -rs

lint: $(VENV)/installed-dev
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
	"$(BIN)/lint-imports"
	"$(BIN)/deno" lint
	"$(BIN)/deno" check src/tunekin/web/static/js/main.js
	"$(BIN)/deno" fmt --check

$(VENV)/pyvenv.cfg:
	@$(PYTHON) -c "import sys; sys.version_info < (3, 11) and sys.exit('Tunekin needs Python 3.11 or later; name one, as in: make PYTHON=python3.12')"
	$(PYTHON) -m venv "$(VENV)"

$(VENV)/installed: pyproject.toml | $(VENV)/pyvenv.cfg
	$(INSTALL) .
	@$(TOUCH) "$@"

$(VENV)/installed-dev: pyproject.toml | $(VENV)/pyvenv.cfg
	$(INSTALL) ".[dev]"
	@$(TOUCH) "$@"

# A half-made environment (Debian without python3-venv) must not pass for a finished one.
.DELETE_ON_ERROR:
