# A thin front to the CMake presets. docs/contributing.md describes each target.
#
#   make            build/bin/tuff
#   make demo       renders demo.png; MODEL=path for a model of your own
#   make test       all tests; `make asan` and `make tsan` run them under the sanitisers
#   make lint       clang-format and clang-tidy; `make format` mends the formatting
#   make bench      the benchmark; ARGS="--only frame/ --json out.json" go to it
#   make peers      fetches pyrender, which `make bench` then times too
#   make install    into PREFIX
#   make package    build/tuff-VERSION-linux-ARCH.tar.gz, for machines with no conda and no GPU
#   make bundle     build/tuff-bundle/, with tests and benchmarks; WITH="validation lavapipe denoiser" adds parts
#   make archive    the same, packed as build/tuff-bundle.tar.xz
#
# With TOOLCHAIN= (empty), the system's own compilers and libraries are used instead of conda-forge's.
# CONFIGURE="-DNAME=VALUE ..." goes to CMake.

TOOLCHAIN ?= .toolchain
PREFIX ?= /usr/local
JOBS ?= $(shell nproc)

ifneq ($(TOOLCHAIN),)
ROOT = $(if $(filter /%,$(TOOLCHAIN)),,$(CURDIR)/)$(TOOLCHAIN)
RUN = PATH="$(ROOT)/bin:$$PATH" CC=gcc CXX=g++
override CONFIGURE += -DCMAKE_PREFIX_PATH="$(ROOT)"
endif
ifdef WERROR
override CONFIGURE += -DTUFF_WERROR=$(WERROR)
endif
BUILD = $(RUN) cmake --build --preset release -j $(JOBS)

.PHONY: tuff all toolchain configure demo test asan tsan lint format bench peers install package bundle archive clean
.NOTPARALLEL:

tuff: configure
	$(BUILD) --target tuff_cli

all: configure
	$(BUILD)

toolchain:
ifneq ($(TOOLCHAIN),)
	@tools/toolchain "$(ROOT)" environment.yml
endif

configure: toolchain
	$(RUN) cmake --preset release --log-level=WARNING $(CONFIGURE)

demo: tuff
ifdef MODEL
	build/bin/tuff render "$(MODEL)" -o demo.png --size 1600x900
else
	$(BUILD) --target demo_model
	build/bin/demo_model build/demo.glb
	build/bin/tuff render build/demo.glb -o demo.png --size 1600x900 --camera main --exposure -0.9 --spp 9
endif
	@echo "Wrote demo.png"

test: all
	$(RUN) ctest --preset release -j $(JOBS)

asan tsan: toolchain
	$(RUN) cmake --preset $@ --log-level=WARNING $(CONFIGURE)
	$(RUN) cmake --build --preset $@ -j $(JOBS)
	$(RUN) ctest --preset $@ -j $(JOBS)

lint: all
	$(RUN) tools/lint $(JOBS)

format: toolchain
	$(RUN) tools/lint --mend

bench: configure
	$(BUILD) --target tuff_bench
	build/bin/tuff_bench $(if $(wildcard .peers/bin/python),--pyrender .peers/bin/python) $(ARGS)

peers:
	@tools/toolchain "$(CURDIR)/.peers" bench/peers.yml

install: tuff
	$(RUN) cmake --install build --prefix "$(PREFIX)"

package: tuff
	$(RUN) tools/package build build

bundle: all
	$(RUN) tools/bundle build $(WITH)

archive: bundle
	tar -C build -c tuff-bundle | xz -2 -T $(JOBS) > build/tuff-bundle.tar.xz

clean:
	rm -rf build build-asan build-tsan demo.png
