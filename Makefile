PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
BIOME := npx --yes @biomejs/biome@2.2.4

.PHONY: demo test fuzz lint lint-page docs gallery bench check-install check-lowest

demo: $(READY)
	mkdir -p out
	$(BIN)/python -c "import diav; diav.write_table(diav.datasets.tic_tac_toe().examples, 'out/tic-tac-toe.csv')"
	$(BIN)/diav learn out/tic-tac-toe.csv --cv 5 -o out/tic-tac-toe.png
	$(BIN)/diav show examples/robots.rs --examples examples/robots-training.examples \
		--truth examples/robots-target.rules --learned examples/robots-learned.rules -o out/robots.png

test: $(READY)
	$(BIN)/pytest -q --numprocesses auto --maxprocesses 4 --dist loadfile

fuzz: $(READY)
	$(BIN)/pytest -q --numprocesses auto --hypothesis-profile=long -m hypothesis

lint: $(READY)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# Only this target needs Node.
lint-page:
	$(BIOME) lint --error-on-warnings
	$(BIOME) format

bench: $(READY)
	$(BIN)/python -m benchmarks $(ONLY)

gallery: $(READY)
	$(BIN)/python -m docs.gallery

docs: $(READY)
	NO_MKDOCS_2_WARNING=1 $(BIN)/mkdocs build --strict

check-install:
	$(PYTHON) .ci/check_install.py wheel git

# The lowest versions have wheels only for the oldest Python that diav supports.
check-lowest:
	$(PYTHON) .ci/check_install.py lowest

$(READY): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	$(BIN)/python -m compileall -q src
	touch $@
