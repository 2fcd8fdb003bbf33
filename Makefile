# Short cuts that do all their own set-up. To install flopwatch, use CMake directly.

# Open MPI's consent to run as root, as in a container, and with more ranks than processors.
export OMPI_ALLOW_RUN_AS_ROOT = 1
export OMPI_ALLOW_RUN_AS_ROOT_CONFIRM = 1
export OMPI_MCA_rmaps_base_oversubscribe = 1
export PRTE_MCA_rmaps_default_mapping_policy = :oversubscribe

export PATH := $(CURDIR)/build/node/bin:$(PATH)

# What is slow to make lasts from one clone to the next: objects, environments and lint results.
export FLOPWATCH_CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/flopwatch
export CCACHE_DIR = $(FLOPWATCH_CACHE)/ccache
export CCACHE_BASEDIR = $(CURDIR)
export CCACHE_NOHASHDIR = 1
use_ccache = export CMAKE_CXX_COMPILER_LAUNCHER=$$(command -v ccache) CMAKE_C_COMPILER_LAUNCHER=$$(command -v ccache)

configure = cmake --preset $(1) --log-level=WARNING >/dev/null
build = $(configure) && cmake --build build/$(1)

.PHONY: demo test test-newest test-others bench clinic scale fuzz lint format clean
.NOTPARALLEL:

demo:
	@scripts/need build mpi
	@$(call build,release)
	mpiexec -n 2 build/release/bin/poisson --imbalance 2 -log_mpi_calls -log_view :stdout,:build/demo.html
	@echo "The same run as a page, to open in a browser: $(CURDIR)/build/demo.html"

presets = dev asan tsan $$(command -v mpicc.mpich >/dev/null && echo mpich)

# Tests spend much of their time waiting, so three run at once. A build starts as soon as the one
# before it has ended, beside that one's tests.
test:
	@scripts/phase packages scripts/need build mpi fortran valgrind test
	@set -e; export PETSC_PREFIX="$$PWD/build/petsc"; $(use_ccache); \
	{ scripts/phase "Python and browser" scripts/need wheel node browser || \
	  echo "The tests of the Python package or those in a browser will be skipped."; } & \
	scripts/need cuda || echo "The tests of NVTX and of GPU timing will be skipped."; \
	scripts/phase PETSc scripts/need petsc || echo "The comparisons with PETSc will be skipped."; \
	wait; \
	for preset in $(presets); do \
	  scripts/phase "build $$preset" sh -ec "$(call build,$$preset)" || { wait; exit 1; }; \
	  [ -z "$${tests:-}" ] || wait $$tests || status=1; \
	  rm -rf build/$$preset/results; \
	  scripts/phase "test $$preset" ctest --test-dir build/$$preset --parallel 3 --no-tests=error \
	    --output-on-failure --output-junit results/ctest.xml & tests=$$!; \
	done; \
	wait $$tests && exit $${status:-0}

# Run it whenever a dependency or a CMake file changes.
test-newest:
	@scripts/need newest
	@set -e; export NEWEST_TOOLS="$$PWD/build/newest-tools"; $(use_ccache); \
	export CONDA_PREFIX="$$NEWEST_TOOLS" PATH="$$NEWEST_TOOLS/bin:$$PATH"; \
	bash -ec 'for script in "$$CONDA_PREFIX"/etc/conda/activate.d/*.sh; do . "$$script" >/dev/null; done; \
	  $(call build,newest) || exit; \
	  ctest --test-dir build/newest --parallel 2 --output-on-failure --no-tests=error'

# Releases of PETSc and MPI that CI has no time for.
test-others:
	@scripts/need build mpi test petsc other-petscs intel-mpi
	@set -e; $(use_ccache); for preset in dev mpich; do \
	  $(call build,$$preset); \
	  ctest --test-dir build/$$preset -R '^run_(petsc|mpi)$$' --parallel 2 --output-on-failure; \
	done

with_petsc = $$(test -d build/petsc/include && echo --petsc build/petsc)

# conda-forge's PETSc uses MPICH, which comes with the tools for tests.
.PHONY: installed
installed:
	@scripts/need build mpi fortran python test
	@scripts/need petsc || echo "Measuring without PETSc."
	@$(use_ccache); $(call build,release) --target all simulated_job
	@cmake --install build/release --prefix build/installed >/dev/null

bench: installed
	@scripts/need wheel valgrind test applications node browser
	@build/python/bin/python -m pip install --quiet --no-build-isolation --no-index --upgrade \
	  --root-user-action=ignore --target build/package -Cbuild-dir=build/wheel .
	python3 bench/run.py build/installed --package build/package --python build/python/bin/python $(with_petsc)
	python3 bench/solver.py build/installed
	python3 bench/unmodified.py build/installed
	python3 bench/overhead.py build/installed $(with_petsc)
	python3 bench/sampling.py build/installed
	python3 bench/applications.py build/installed
	python3 bench/waiting.py build/installed
	python3 bench/wrapped_calls.py build/installed
	python3 bench/estimate.py build/installed
	python3 bench/timeline.py build/installed
	python3 bench/reading.py build/installed
	python3 bench/comparing.py build/installed build/release
	python3 bench/spool.py build/installed
	python3 bench/page.py build/release

clinic: installed
	@scripts/need clinic
	python3 clinic/clinic.py build/installed --petsc build/petsc

scale: installed
	python3 bench/scale.py build/installed build/release $(with_petsc)
	python3 bench/limits.py build/installed

fuzz:
	@scripts/need build fuzz
	@$(call build,fuzz) --target fuzzers
	scripts/fuzz

lint:
	@scripts/need build mpi test lint node wheel
	@scripts/need petsc cuda || echo "What needs PETSc or CUDA will not be checked."
	@$(call configure,lint)
	scripts/phase lint scripts/lint

format:
	@scripts/need lint node
	scripts/lint --format

clean:
	rm -rf build
