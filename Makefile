# Each target sets up what it needs: a virtual environment, LLVM's headers and the extension.
# LLVM_CONFIG chooses an LLVM; the default is the newest that is installed.

PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
PIP_INSTALL = PYTHONWARNINGS=ignore $(BIN)/python -m pip install --quiet
PYTEST_FLAGS ?= -q -n auto
CLANG_FORMAT ?= clang-format-22
CLANG_TIDY ?= clang-tidy-22
C_FILES = $(shell find csrc tests -name '*.[ch]')

.PHONY: demo test test-arm fuzz fuzz-random sanitize coverage leaks bench build wheel check-wheel
.PHONY: test-free-threaded generate docs notebooks lint format tidy clean

demo: build
	$(BIN)/python -m vecir demo

test: build $(VENV)/has-test
	$(BIN)/python -m pytest $(PYTEST_FLAGS)

# The tests that share the most between threads, on a Python without the GIL.
FREE_THREADED ?= python3.14t

test-free-threaded: VENV = build/free-threaded
test-free-threaded:
	$(MAKE) build PYTHON=$(FREE_THREADED) VENV=$(VENV)
	$(PIP_INSTALL) pytest pytest-xdist hypothesis
	$(BIN)/python -m pytest $(PYTEST_FLAGS) tests/robustness/test_sharing.py tests/ufuncs

# Runs the tests in build/TARGET, a copy of the project that is built with the C flags $(1).
# $(2) goes before the command, and $(3) after it. The build in this folder stays as it is. Only
# Python's output is captured, so that a sanitizer's last words are seen.
COPIED = $(filter-out build dist %.egg-info,$(wildcard *))
COPY_PYTHON = $(abspath $(BIN))/python
define test_a_copy
	mkdir -p build/$@ && cd build/$@ && rm -rf $(COPIED)
	cp -a $(COPIED) build/$@
	cd build/$@ && CFLAGS="$(1)" $(COPY_PYTHON) setup.py --quiet build_ext --inplace
	cd build/$@ && PYTHONPATH=$$PWD $(2) $(COPY_PYTHON) -m pytest --capture=sys $(PYTEST_FLAGS) $(3)
endef

# Python itself is not sanitized, so it must load the runtime first, and it frees little at exit.
SANITIZER_FLAGS = -O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all
SANITIZER_SETTINGS = \
    LD_PRELOAD="$$($(CC) -print-file-name=libasan.so) $$($(CC) -print-file-name=libstdc++.so)" \
    ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1:malloc_context_size=0:quarantine_size_mb=32

sanitize: $(VENV)/has-test
	$(call test_a_copy,$(SANITIZER_FLAGS),$(SANITIZER_SETTINGS))

coverage: $(VENV)/has-test $(VENV)/has-coverage
	rm -rf build/coverage
	$(call test_a_copy,-O0 --coverage)
	cd build/coverage && $(abspath $(BIN))/gcovr --filter csrc/ --txt --fail-under-line 90 \
	    --gcov-ignore-parse-errors=negative_hits.warn --gcov-suspicious-hits-threshold=0

# A build for AArch64, under qemu-user. QEMU_CPU chooses the CPU.
ARM_TESTS ?= tests/kernels tests/dialects tests/library

test-arm: COPY_PYTHON = $(abspath build/aarch64/bin/python)
test-arm: build/aarch64/bin/python
	$(call test_a_copy,$(CFLAGS),,$(ARM_TESTS))

build/aarch64/bin/python: tools/aarch64.py | $(VENV)/has-vecir
	rm -rf build/aarch64
	$(BIN)/python -m tools.aarch64 build/aarch64

leaks: build
	PYTHONPATH=. $(BIN)/python tests/support/leaks.py

fuzz: fuzz-random fuzz-text

include tests/fuzz/text.mk

# Random kernels, array programs and IR programs: FUZZ_COUNT of each, from the seed FUZZ_START.
FUZZ_COUNT ?= 20000
FUZZ_START ?= 0

fuzz-random: build
	PYTHONPATH=.:tests/support $(BIN)/python tests/fuzz/long_run.py \
	    --start $(FUZZ_START) --count $(FUZZ_COUNT) $(FUZZ_FLAGS)

bench: build $(VENV)/has-benchmark
	$(BIN)/python -m benchmarks

build: $(VENV)/has-vecir
	$(BIN)/python setup.py --quiet build_ext --inplace

# An sdist, and a wheel that carries its own libLLVM, in dist/.
wheel: $(VENV)/has-wheel
	$(BIN)/python -m tools.build_wheel

check-wheel: wheel
	$(BIN)/python -m tools.check_wheel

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

# The files that are made from the docstrings, and the tables of ops, passes and functions.
generate: build $(VENV)/has-lint
	$(BIN)/python -m tools.dialect_stubs
	$(BIN)/python -m tools.op_reference
	$(BIN)/python -m tools.function_reference
	$(BIN)/python -m tools.api_reference

# The README, docs/ and the saved notebooks as a site. A broken link fails the build.
docs: $(VENV)/has-docs
	$(BIN)/sphinx-build --quiet --fail-on-warning --fresh-env --conf-dir docs . build/site
	@echo Open build/site/index.html

# Runs the notebooks, and saves their outputs.
notebooks: build $(VENV)/has-test
	$(BIN)/python -m tools.notebooks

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
