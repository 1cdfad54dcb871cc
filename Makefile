# Each target sets up what it needs: a virtual environment, LLVM's headers and the extension.
# LLVM_CONFIG chooses an LLVM; the default is the newest that is installed.

PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
PIP_INSTALL = PYTHONWARNINGS=ignore $(BIN)/python -m pip install --quiet
PYTEST_FLAGS ?= -q -n auto
CLANG_FORMAT ?= clang-format-22
CLANG_TIDY ?= clang-tidy-22
C_FILES = $(shell find csrc -name '*.[ch]')

.PHONY: demo test fuzz fuzz-random bench build generate lint format tidy clean

demo: build
	$(BIN)/python -m vecir demo

test: build $(VENV)/has-test
	$(BIN)/python -m pytest $(PYTEST_FLAGS)

fuzz: fuzz-random

# Random kernels and IR programs: FUZZ_COUNT of each, from the seed FUZZ_START.
FUZZ_COUNT ?= 20000
FUZZ_START ?= 0

fuzz-random: build
	PYTHONPATH=.:tests/support $(BIN)/python tests/fuzz/long_run.py \
	    --start $(FUZZ_START) --count $(FUZZ_COUNT) $(FUZZ_FLAGS)

bench: build $(VENV)/has-benchmark
	$(BIN)/python -m benchmarks

build: $(VENV)/has-vecir
	$(BIN)/python setup.py --quiet build_ext --inplace

$(VENV)/has-vecir: | pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(PIP_INSTALL) --upgrade pip setuptools 'numpy>=2'
	$(BIN)/python -c 'import setup; setup.find_llvm()' || { test -z "$$LLVM_CONFIG" && \
	    $(if $(filter 0,$(shell id -u)),,sudo) sh -c 'apt-get update && apt-get install -y llvm-dev'; }
	$(PIP_INSTALL) --no-build-isolation --editable .
	touch $@

$(VENV)/has-%: pyproject.toml | $(VENV)/has-vecir
	$(PIP_INSTALL) --no-build-isolation --editable '.[$*]'
	touch $@

# The files that are made from the op and pass tables.
generate: build $(VENV)/has-lint
	$(BIN)/python -m vecir._builder.stubs
	$(BIN)/python -m tools.op_reference

lint: $(VENV)/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	@$(CLANG_FORMAT) --dry-run --Werror $(C_FILES)

format: $(VENV)/has-lint
	$(BIN)/ruff check --quiet --select I --fix .
	$(BIN)/ruff format --quiet .
	@$(CLANG_FORMAT) -i $(C_FILES)

TIDY_FILES ?= $(filter %.c,$(C_FILES))
TIDY_INCLUDES = $(shell $(BIN)/python -c 'import numpy, setup, sysconfig; \
    print(setup.find_llvm().include_dir, sysconfig.get_path("include"), numpy.get_include())')

tidy: $(VENV)/has-vecir
	@echo $(TIDY_FILES) | xargs -n 8 -P $$(nproc) sh -c '$(CLANG_TIDY) --quiet "$$@" -- \
	    -std=c11 -D_GNU_SOURCE -Icsrc $(addprefix -isystem,$(TIDY_INCLUDES))' sh

clean:
	rm -rf build dist *.egg-info vecir/*.so
