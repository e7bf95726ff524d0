PYTHON ?= python3
BIN := .venv/bin
DEMO_REPORT := evals/tool-discovery/latest.json

.PHONY: run test lint gate bench bench-data demo docs screenshot train

run: .venv/.run  ## Open the workbench; ARGS passes arguments
	@$(BIN)/sotu $(ARGS)

test: .venv/.dev
	$(BIN)/pytest -n auto $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

gate: .venv/.run  ## Fail if the demo retrieves worse than its committed report
	@scratch=$$(mktemp -d) && trap 'rm -rf "$$scratch"' EXIT && \
	$(BIN)/sotu eval --workspace fixtures --baseline $(DEMO_REPORT) --gate 'recall@15>=0.8' \
		--out "$$scratch/latest.json"

demo: .venv/.run  ## Write the demo's report again, after a change to ranking
	$(BIN)/sotu eval --workspace fixtures
	rm -rf fixtures/.sotu

train: .venv/.dev  ## Fit the career models again, after a change to their rules, terms or cases
	$(BIN)/python -m evals.training

docs: .venv/.run  ## Write the tables of commands, keys and settings again
	$(BIN)/python -m docs.reference

screenshot: .venv/.dev  ## Draw the README's pictures again
	$(BIN)/python -m docs.screenshot

bench: .venv/.bench  ## Beside the peers, on the public data in DATA
	$(if $(DATA),,$(error Name the data folder: make bench DATA=DIR (see docs/benchmarks.md)))
	$(BIN)/python -m evals.benchmarks "$(DATA)" $(ARGS)

bench-data: .venv/.run  ## Build DATA from the clones of its sources in CLONES
	$(if $(and $(CLONES),$(DATA)),,$(error Name both folders: make bench-data CLONES=DIR DATA=DIR (see docs/benchmarks.md)))
	$(BIN)/python -m evals.benchmarks.build_data "$(CLONES)" "$(DATA)"

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

.venv/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	@touch $@ .venv/.run

.venv/.bench: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[bench,semantic]'
	@touch $@ .venv/.run
