# make run ARGS="dataset=aids victim=gat"
# make bench DATA=data VICTIMS=victims

PYTHON ?= python3
DATA ?= data
BIN := .venv/bin
BENCH_PATHS = --data "$(DATA)" $(if $(VICTIMS),--victims "$(VICTIMS)")
# A tiny run, so that set-up compiles the CPU kernels and the first real run does not.
WARM_UP = dataset.graphs=50 victim.epochs=1 surrogate.epochs=1 attack=hybrid_phase2 budget.queries=500 \
  device=cpu wandb.mode=disabled paths.cache=.venv/warm-up hydra.run.dir=.venv/warm-up
export WANDB_MODE ?= offline
export WANDB_ERROR_REPORTING ?= false

.PHONY: run test lint bench bench-commands bench-scale setup

run: setup
	$(BIN)/xsteal-run $(ARGS)

test: setup
	$(BIN)/pytest $(ARGS)

lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: setup
	$(BIN)/python -m experiments.bench $(BENCH_PATHS) $(ARGS)

bench-commands: setup
	$(BIN)/python -m experiments.bench.commands $(BENCH_PATHS) $(ARGS)

bench-scale: setup
	$(BIN)/python -m experiments.bench.scale $(BENCH_PATHS) $(ARGS)

setup: .venv/installed

# On Linux, PyPI's torch brings 3 GB of CUDA. Without a GPU, try for the CPU build first: among pip's local wheels,
# then on PyTorch's own index. If neither has it, the plain install goes on.
.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	if [ "$$(uname)" = Linux ] && ! nvidia-smi >/dev/null 2>&1; then \
	  $(BIN)/pip install --quiet --no-deps --no-index "torch>=2.11" 2>/dev/null || \
	  $(BIN)/pip install --quiet --no-deps --retries 1 --index-url https://download.pytorch.org/whl/cpu "torch>=2.11" || true; \
	fi
	$(BIN)/pip install --quiet --editable ".[dev]"
	$(BIN)/xsteal-run $(WARM_UP) >/dev/null
	touch $@
