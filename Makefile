PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
DEMO := build/demo

QUICK := tests/codemods/flow tests/codemods/rules tests/migrate/commands tests/migrate/reports

.PHONY: demo quick test lint benchmark

demo: $(VENV)/.installed-demo
	rm -rf $(DEMO)
	mkdir -p build
	cp -R fixtures/research-team/before $(DEMO)
	cd $(DEMO) && "$(BIN)/migrate" diff
	cd $(DEMO) && "$(BIN)/migrate" apply
	cd $(DEMO) && "$(BIN)/migrate" check
	@echo "The migrated example is in $(DEMO)."

test: $(VENV)/.installed-dev node_modules/.package-lock.json
	PATH="$(BIN):$$PATH" pytest -n auto $(ARGS)

# The tests that start no app: the analysis, the rewriting and the reports.
quick: $(VENV)/.installed-dev
	PATH="$(BIN):$$PATH" pytest -n auto $(QUICK) $(ARGS)

lint: $(VENV)/.installed-dev
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
	"$(BIN)/lint-imports" --no-cache

# An editable install starts more slowly than the one that users have.
benchmark: node_modules/.package-lock.json
	$(PYTHON) -m venv build/benchmark
	build/benchmark/bin/python -m pip install --quiet --disable-pip-version-check ".[demo]" ruff fastapi
	build/benchmark/bin/python -m benchmarks.speed
	build/benchmark/bin/python -m benchmarks.services

$(VENV)/pyvenv.cfg:
	$(PYTHON) -m venv "$(VENV)"

$(VENV)/.installed-%: pyproject.toml | $(VENV)/pyvenv.cfg
	"$(BIN)/python" -m pip install --quiet --disable-pip-version-check --editable ".[$*]"
	touch "$@"

node_modules/.package-lock.json: package-lock.json
	@if command -v npm >/dev/null; then npm ci --ignore-scripts --no-audit --no-fund; \
	else echo "npm is missing: the tests that run TypeScript need Node 20 or later."; fi
