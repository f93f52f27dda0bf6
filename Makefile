# make demo    install into .venv, forecast the Lorenz system and draw it
# make test    every check
# make bench   time Millpond against ReservoirPy and rclib
# make fuzz    fuzz the model loader for ten minutes
# make format  lay out all code

PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
JOBS ?= $(shell nproc)

BUILD_PACKAGES := python3 python3-dev python3-venv
TEST_PACKAGES := $(BUILD_PACKAGES) git ninja-build libopenblas-dev libxsimd-dev \
  nlohmann-json3-dev libgtest-dev clang-format-22 clang-tidy-22

FILES_IN = $(shell find $(1) -type f -not -path '*/__pycache__/*')
SOURCES := $(call FILES_IN,include src python cmake) CMakeLists.txt pyproject.toml
CPP_FILES := $(filter %.cpp %.hpp,$(call FILES_IN,include src python tests examples benchmarks))

.PHONY: demo test bench fuzz format build-packages test-packages lint test-cpp test-python test-install
.NOTPARALLEL:

demo: build-packages build/installed
	$(BIN)/millpond demo

test: test-packages lint test-cpp test-install test-python

bench: build-packages build/installed build/group-bench
	$(BIN)/python benchmarks/against_peers.py

build-packages:
	@tools/need-packages $(BUILD_PACKAGES)

test-packages:
	@tools/need-packages $(TEST_PACKAGES)

build/venv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet 'pip>=25.1'
	mkdir -p build && touch $@

build/group-%: build/venv pyproject.toml
	$(BIN)/pip install --quiet --group $*
	touch $@

# The tests run against the wheel, as users would have it.
build/installed: build/venv $(SOURCES)
	@echo "Compiling Millpond; this takes a minute or two."
	rm -rf dist
	$(BIN)/pip wheel --quiet --no-deps --wheel-dir dist .
	$(BIN)/pip install --quiet --force-reinstall --no-deps dist/*.whl
	$(BIN)/pip install --quiet dist/*.whl
	touch $@

format: test-packages build/group-test
	clang-format-22 -i $(CPP_FILES)
	$(BIN)/ruff check --fix --select I --quiet
	$(BIN)/ruff format

# Unity builds let clang-tidy parse the shared headers once for many files.
CONFIGURE = cmake -S . -G Ninja --log-level=WARNING -DCMAKE_UNITY_BUILD=ON \
  -DCMAKE_UNITY_BUILD_BATCH_SIZE=24 -DCMAKE_COMPILE_WARNING_AS_ERROR=ON \
  -DCMAKE_EXPORT_COMPILE_COMMANDS=ON

lint: build/installed build/group-test
	@clang-format-22 --dry-run --Werror $(CPP_FILES)
	$(BIN)/ruff format --check
	$(BIN)/ruff check
	$(BIN)/mypy
	PYTHONPATH=python $(BIN)/lint-imports --no-cache
	$(CONFIGURE) -B build/lint-cpp -DMILLPOND_BUILD_TESTS=ON
	$(CONFIGURE) -B build/lint-python -DMILLPOND_BUILD_PYTHON=ON -DPython_EXECUTABLE=$(BIN)/python
	$(TIDY) -p build/lint-cpp
	$(TIDY) -p build/lint-python _core.dir

# Clang is to read the standard library of the GCC that builds the code.
WITH_GCC = --gcc-install-dir=$(dir $(shell $(CXX) -print-libgcc-file-name))
TIDY = run-clang-tidy-22 -quiet -j $(JOBS) -config-file .clang-tidy \
  -removed-arg=-fschedule-insns -removed-arg=-fsched-pressure -extra-arg=-Wno-error \
  -extra-arg=$(WITH_GCC)

SANITIZED = -DMILLPOND_BUILD_TESTS=ON -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_FLAGS
ADDRESS = -O1 -D_GLIBCXX_ASSERTIONS -fsanitize=address,undefined -fno-sanitize-recover=all

# ThreadSanitizer cannot start under the wide address randomisation of recent kernels.
test-cpp:
	$(CONFIGURE) -B build/address $(SANITIZED)='$(ADDRESS)'
	cmake --build build/address -j $(JOBS)
	setarch -R ctest --test-dir build/address -j $(JOBS) --output-on-failure
	$(CONFIGURE) -B build/thread $(SANITIZED)=-fsanitize=thread
	cmake --build build/thread -j $(JOBS) --target millpond_tests
	OPENBLAS_NUM_THREADS=1 setarch -R ctest --test-dir build/thread -j $(JOBS) --output-on-failure -R Threads

test-install: build/installed
	cmake --install build/address --prefix build/prefix >/dev/null
	cmake -S tests/consumer -B build/consumer -G Ninja -DCMAKE_PREFIX_PATH=$(CURDIR)/build/prefix \
	  -DCMAKE_CXX_FLAGS='$(ADDRESS)'
	cmake --build build/consumer
	setarch -R tests/install/check $(BIN) $(CURDIR)/build/consumer/consumer

fuzz: test-packages
	@tools/need-packages clang-22 libclang-rt-22-dev
	$(CONFIGURE) -B build/fuzz -DCMAKE_CXX_COMPILER=clang++-22 -DCMAKE_COMPILE_WARNING_AS_ERROR=OFF \
	  $(SANITIZED)='$(ADDRESS) -fsanitize=fuzzer-no-link $(WITH_GCC)'
	cmake --build build/fuzz -j $(JOBS) --target fuzz_model_loader
	mkdir -p build/fuzz/corpus && cp tests/fixtures/*/*.millpond build/fuzz/corpus
	cd build/fuzz && tests/cpp/fuzz_model_loader corpus -max_total_time=600 -timeout=20 -max_len=30000

test-python: build/installed build/group-test
	$(BIN)/pytest -n $(JOBS) --doctest-modules --pyargs millpond tests/python
