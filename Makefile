# Needs only Python 3.11 to 3.14. uv is fetched into .uv/ if it is not on the PATH.
PYTHON ?= python3
UV := $(shell command -v uv || echo .uv/bin/uv)

.PHONY: run test setup check-js

run: setup  ## serve the site and its demo; for example: make run ARGS="--port 8080"
	@exec .venv/bin/python manage.py serve --demo $(ARGS)

test: setup
	.venv/bin/python -m pytest -n auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder $(ARGS)

check-js: .venv/.synced node_modules/.package-lock.json  ## this alone needs Node 18 or later
	@mkdir -p build
	.venv/bin/python -m tests.js.schema > build/openapi.json
	npm run --silent check

setup: .venv/.synced
	@echo "Compiling the engine, which is slow only the first time."
	@.venv/bin/python -m compileall -q houghsite frontend search indexing
	@.venv/bin/python manage.py compile_kernels
	@.venv/bin/python manage.py fetch_models || true  # all else works without them

.venv/.synced: pyproject.toml uv.lock | $(UV)
	$(UV) sync --frozen
	@touch $@

node_modules/.package-lock.json: package.json package-lock.json
	npm ci --no-audit --no-fund --ignore-scripts

.uv/bin/uv:
	$(PYTHON) -m venv .uv
	.uv/bin/pip install --quiet uv
