# The front door to CMake. Each target installs the Debian packages that it lacks.
#
#   make         build/crossdock
#   make demo    sample traffic through a throwaway hub
#   make test    the tests; THOROUGH=1 adds the slow ones, and SANITIZE=address,undefined BUILD=build/asan sanitizers
#   make lint    the formatter, the linters and the checks on includes and SQL
#   make fuzz    libFuzzer on each parser for ten minutes; FUZZ=xlsx FUZZ_SECONDS=60 for less
#   make bench   speed, beside other programs
#   make deb     build/crossdock_*.deb, with the service
#   make install the program and its manual, under DESTDIR and PREFIX

BUILD ?= build
SANITIZE ?=
WERROR ?= OFF
FUZZ_SECONDS ?= 600
# 1 adds the tests that are slow and seldom fail, and has the fault sweeps try every step.
export THOROUGH ?= 0
export FAULT_STRIDE ?= $(if $(filter 1,$(THOROUGH)),1,7)
# More than there are cores, since a test often waits for a disk or a server.
WORKERS ?= 4
PREFIX ?= /usr/local
# Debian's own, which sees Debian's Python packages.
PYTHON ?= /usr/bin/python3

.PHONY: all configure demo test fuzz lint format reference bench installable install deb clean

all: configure
	@cmake --build $(BUILD)

configure:
	@tools/install-packages build $(if $(filter test lint,$(MAKECMDGOALS)),test)
	@cmake -S . -B $(BUILD) -G Ninja -DSANITIZE=$(SANITIZE) -DWERROR=$(WERROR) --log-level=WARNING >/dev/null

demo: all
	@$(BUILD)/crossdock demo

test: all
	@cmake --build $(BUILD) --target test-programs
	ctest --test-dir $(BUILD) --output-on-failure
	CROSSDOCK_BUILD=$(abspath $(BUILD)) $(PYTHON) -m pytest -n $(WORKERS) $(TESTS)

fuzz:
	@tools/install-packages build fuzz
	@CC=clang cmake -S . -B $(BUILD)/fuzz -G Ninja -DSANITIZE=address,undefined,fuzzer-no-link \
	    -DFUZZ_SECONDS=$(FUZZ_SECONDS) --log-level=WARNING >/dev/null
	@cmake --build $(BUILD)/fuzz --target fuzzers
	ctest --test-dir $(BUILD)/fuzz -j $(shell nproc) -R '^fuzz_$(FUZZ)' --output-on-failure

lint: all
	@tools/install-packages lint
	tools/lint $(BUILD)

format:
	git ls-files -co --exclude-standard '*.c' '*.h' | xargs clang-format -i

bench: all
	@tools/install-packages bench
	@cmake --build $(BUILD) --target load bare
	CROSSDOCK_BUILD=$(abspath $(BUILD)) $(PYTHON) bench/run.py --build $(BUILD) $(BENCH)

reference: installable
	$(BUILD)/packaging/describe markdown >docs/reference.md

installable: all
	@cmake --build $(BUILD) --target installable

install: installable
	cmake --install $(BUILD) --prefix $(PREFIX) --component program

deb: installable
	@tools/install-packages deb
	cd $(BUILD) && cpack

clean:
	rm -rf $(BUILD)
