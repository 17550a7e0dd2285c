# make         the release binary, at build/binwake
# make demo    shows changes streaming from a private MySQL
# make test    unit, property and integration tests, on real MySQL, Kafka and Debezium
# make lint    formatters, linters, type checks and the layering check
# make format  rewrites the sources as the formatters want them
# make bench   binwake and Debezium side by side
# Each target installs what it needs; see the README.

JOBS ?= $(shell nproc)
PYTHON := scripts/python
CMAKE_FLAGS ?=
PYTEST_FLAGS ?=
BENCH_FLAGS ?=

export CCACHE_DIR ?= $(or $(BINWAKE_CACHE),$(or $(XDG_CACHE_HOME),$(HOME)/.cache)/binwake)/ccache

.PHONY: all demo test unit-test integration-test lint format bench clean

all:
	@scripts/install-packages build
	@scripts/newer-librdkafka || echo "Going on with the system's librdkafka: no SCRAM with Kafka 4" >&2
	@cmake -S . -B build -G Ninja --log-level=WARNING $(CMAKE_FLAGS) >/dev/null
	@cmake --build build --parallel $(JOBS) --target binwake

demo: all
	@$(PYTHON) tools/demo.py

test: unit-test integration-test

# Under AddressSanitizer and UndefinedBehaviorSanitizer.
unit-test: build/sanitized/compile_commands.json
	@cmake --build build/sanitized --parallel $(JOBS) --target unit_tests
	RC_PARAMS="$${RC_PARAMS:-seed=1}" build/sanitized/unit_tests --gtest_brief=1

build/sanitized/compile_commands.json: FORCE
	@scripts/install-packages build
	@scripts/install-packages test
	@cmake -S . -B build/sanitized -G Ninja --log-level=WARNING $(CMAKE_FLAGS) \
		-DCMAKE_BUILD_TYPE=Sanitized -DBINWAKE_SANITIZE=ON -DBINWAKE_TESTS=ON >/dev/null

integration-test: all
	@scripts/install-packages java
	$(PYTHON) -m pytest $(PYTEST_FLAGS)

lint: build/sanitized/compile_commands.json
	@scripts/install-packages lint
	$(PYTHON) tools/lint.py

format:
	$(PYTHON) tools/lint.py --format

bench: all
	@scripts/install-packages java
	$(PYTHON) -m bench $(BENCH_FLAGS)

clean:
	rm -rf build

FORCE:
