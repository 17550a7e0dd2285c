# make         the release binary, at build/binwake
# make demo    streams changes from a private MySQL, then keeps and verifies a replica
# make playground   starts MySQL and Kafka for the quick start
# make deb     a Debian package, in build/
# make test    unit, property and core integration tests, on real MySQL, Kafka and Debezium
# make test-slow     the other integration tests: Connect, the browser, clusters, outages
# make test-contract the seeded simulation of a destination, on a real MySQL target and a real broker
# make test-fresh-seed  the seeded tests with a new seed, which it prints
# make test-servers  the integration tests on MySQL 5.7, 8.0, 8.4 and 9, and on MariaDB 10.11 and 11.8
# make test-faults   every fault of the suite, on three brokers with ZooKeeper and with KRaft
# make test-long     100,000 random statements, and binlogs of several GB
# make test-threads  the threaded tests under ThreadSanitizer
# make test-sanitizers  a short part of the integration tests under ASan and UBSan, and under TSan
# make soak    30 minutes of load and faults: flat memory, no leaked descriptor, no lost row
# make test-packages installs the .deb, and builds from a clone; each streams rows
# make test-clang    builds with Clang and Arm's unsigned char, and compiles for aarch64
# make fuzz    the libFuzzer targets, for FUZZ_SECONDS each
# make lint    formatters, linters, type checks and the layering check
# make format  rewrites the sources as the formatters want them
# make bench   binwake and Debezium side by side
# make screenshot    takes docs/console.png anew
# Each target installs what it needs; see the README.

JOBS ?= $(shell nproc)
PYTHON := scripts/python
CMAKE_FLAGS ?=
PYTEST_FLAGS ?=
# Most tests wait for servers, so more of them run at once than there are cores.
TEST_JOBS ?= 3
PYTEST := $(PYTHON) -m pytest --numprocesses $(TEST_JOBS) --dist loadfile
# What pyproject.toml selects. Another -m replaces that, so it has to be repeated there.
USUAL_MARKS := not long and not faults and not packages
BENCH_FLAGS ?=
PLAYGROUND_FLAGS ?=
SOAK_FLAGS ?=
FUZZ_SECONDS ?= 600
SERVERS ?= 5.7 8.0 8.4 9 mariadb mariadb-11.8

export CCACHE_DIR ?= $(or $(BINWAKE_CACHE),$(or $(XDG_CACHE_HOME),$(HOME)/.cache)/binwake)/ccache

.PHONY: all demo playground test unit-test integration-test core-test test-slow test-servers
.PHONY: test-servers-short test-faults test-sanitizers
.PHONY: test-contract test-fresh-seed test-long test-threads soak test-packages test-clang fuzz installable deb
.PHONY: lint format bench bench-memory bench-locate bench-snapshot bench-resume bench-apply
.PHONY: bench-transforms bench-cascades bench-idle screenshot clean

all:
	@scripts/install-packages build
	@scripts/install-librdkafka
	@cmake -S . -B build -G Ninja --log-level=WARNING $(CMAKE_FLAGS) >/dev/null
	@cmake --build build --parallel $(JOBS) --target binwake

# All that `cmake --install build` takes.
installable: all
	@cmake --build build --parallel $(JOBS)

deb: installable
	@scripts/install-packages deb
	@packaging/build-deb

demo: all
	@$(PYTHON) tools/demo.py

playground: all
	@scripts/install-packages java
	@$(PYTHON) tools/playground.py $(PLAYGROUND_FLAGS)

test: unit-test core-test

# Under AddressSanitizer and UndefinedBehaviorSanitizer.
unit-test: build/sanitized/compile_commands.json
	@cmake --build build/sanitized --parallel $(JOBS) --target unit_tests
	RC_PARAMS="$${RC_PARAMS:-seed=1}" build/sanitized/unit_tests --gtest_brief=1 --gtest_filter='-OnServers/*'

# The part of the simulation that needs servers.
test-contract: build/sanitized/compile_commands.json
	@scripts/install-packages java
	@cmake --build build/sanitized --parallel $(JOBS) --target unit_tests
	RC_PARAMS="$${RC_PARAMS:-seed=1}" $(PYTHON) tools/check_contract.py

test-fresh-seed:
	@seed=$(or $(SEED),$$(shuf -i 1-999999999 -n 1)); \
	echo "Seed $$seed. To repeat this run: make test-fresh-seed SEED=$$seed"; \
	RC_PARAMS=seed=$$seed BINWAKE_SEED=$$seed $(MAKE) --no-print-directory unit-test integration-test \
		PYTEST_FLAGS="$$(grep -l SEED tests/*/test_*.py | xargs)"

build/sanitized/compile_commands.json: FORCE
	@scripts/install-packages build
	@scripts/install-librdkafka
	@scripts/install-packages test
	@cmake -S . -B build/sanitized -G Ninja --log-level=WARNING $(CMAKE_FLAGS) \
		-DCMAKE_BUILD_TYPE=Sanitized -DBINWAKE_SANITIZE=ON -DBINWAKE_TESTS=ON >/dev/null

core-test: all
	@scripts/install-packages java
	$(PYTEST) -m "not slow and $(USUAL_MARKS)" $(PYTEST_FLAGS)

test-slow: all
	@scripts/install-packages java
	@scripts/install-packages browser
	$(PYTEST) -m "slow and $(USUAL_MARKS)" $(PYTEST_FLAGS)

# Both of those in one run.
integration-test: all
	@scripts/install-packages java
	@scripts/install-packages browser
	$(PYTEST) $(PYTEST_FLAGS)

test-servers: all
	@scripts/install-packages java
	@scripts/install-packages browser
	@status=0; for server in $(SERVERS); do \
		echo "On $$server:"; \
		BINWAKE_SERVER=$$server $(PYTEST) $(PYTEST_FLAGS) || status=1; \
	done; exit $$status

# Without worker threads, which all other tests have.
test-servers-short:
	@BINWAKE_WORKERS=0 $(MAKE) --no-print-directory test-servers SERVERS="5.7 8.0 9 mariadb mariadb-11.8" PYTEST_FLAGS="-m 'short and not long'"

test-faults: all
	@scripts/install-packages java
	$(PYTEST) -m "faults or not faults" $(PYTEST_FLAGS) \
		tests/runtime/test_faults.py tests/destination/test_kafka_faults.py tests/destination/test_recover.py

test-long: all
	BINWAKE_STATEMENTS=100000 $(PYTHON) -m pytest -m "long or not long" -k "random_statements or long"

test-threads: build/threads/binwake
	@scripts/install-packages java
	$(PYTHON) tools/check_threads.py $(PYTEST_FLAGS)

test-sanitizers: build/sanitized/binwake build/threads/binwake
	@scripts/install-packages java
	@status=0; for binary in $^; do \
		$(PYTHON) tools/check_sanitizers.py $$binary -m sanitizers $(PYTEST_FLAGS) || status=1; \
	done; exit $$status

build/sanitized/binwake: build/sanitized/compile_commands.json FORCE
	@cmake --build build/sanitized --parallel $(JOBS) --target binwake

build/threads/binwake: FORCE
	@scripts/install-packages build
	@scripts/install-librdkafka
	@cmake -S . -B build/threads -G Ninja --log-level=WARNING $(CMAKE_FLAGS) \
		-DCMAKE_BUILD_TYPE=Sanitized -DBINWAKE_THREADS=ON >/dev/null
	@cmake --build build/threads --parallel $(JOBS) --target binwake

soak: all
	@scripts/install-packages java
	$(PYTHON) -m soak $(SOAK_FLAGS)

test-packages: deb
	@scripts/install-packages java
	@scripts/install-packages package-test
	$(PYTHON) -m pytest -m packages $(PYTEST_FLAGS) tests/packages

# Not optimized, which takes half the time.
test-clang:
	@scripts/install-packages build
	@scripts/install-librdkafka
	@scripts/install-packages clang
	@cmake -S . -B build/clang -G Ninja --log-level=WARNING -DCMAKE_CXX_COMPILER=clang++-16 \
		-DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_FLAGS=-funsigned-char -DBINWAKE_WERROR=ON >/dev/null
	@cmake --build build/clang --parallel $(JOBS)
	BINWAKE=$(CURDIR)/build/clang/binwake $(PYTEST) tests/source/test_values.py tests/source/test_cases.py
	$(PYTHON) tools/check_arm.py

fuzz:
	@scripts/install-packages build
	@scripts/install-librdkafka
	@scripts/install-packages fuzz
	@cmake -S . -B build/fuzz -G Ninja --log-level=WARNING -DCMAKE_CXX_COMPILER=clang++-16 \
		-DCMAKE_BUILD_TYPE=Sanitized -DBINWAKE_SANITIZE=ON -DBINWAKE_FUZZ=ON >/dev/null
	@cmake --build build/fuzz --parallel $(JOBS) --target fuzzers
	$(PYTHON) tools/fuzz.py $(FUZZ_SECONDS)

lint: build/sanitized/compile_commands.json
	@scripts/install-packages lint
	$(PYTHON) tools/lint.py

format:
	$(PYTHON) tools/lint.py --format

bench: all
	@scripts/install-packages java
	@scripts/install-packages bench
	@cmake --build build --parallel $(JOBS) --target producer_ceiling dump_ceiling
	$(PYTHON) -m bench $(BENCH_FLAGS)

bench-memory: all
	$(PYTHON) -m bench.large_transaction

bench-locate: all
	$(PYTHON) -m bench.locate

bench-apply: all
	@scripts/install-packages java
	$(PYTHON) -m bench.apply $(BENCH_FLAGS)

bench-transforms: all
	@scripts/install-packages java
	$(PYTHON) -m bench.transforms $(BENCH_FLAGS)

bench-cascades: all
	@scripts/install-packages java
	$(PYTHON) -m bench.cascades $(BENCH_FLAGS)

bench-resume: all
	@scripts/install-packages java
	$(PYTHON) -m bench.resume

bench-idle: all
	@scripts/install-packages java
	$(PYTHON) -m bench.idle $(BENCH_FLAGS)

bench-snapshot: all
	@scripts/install-packages java
	$(PYTHON) -m bench.snapshot_scale $(BENCH_FLAGS)

screenshot: all
	@scripts/install-packages java
	@scripts/install-packages browser
	$(PYTHON) tools/screenshot.py

clean:
	rm -rf build

FORCE:
