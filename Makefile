# Short cuts that do all their own set-up. To install flopwatch, use CMake directly.

# Open MPI's consent to run as root, as in a container, and with more ranks than processors.
export OMPI_ALLOW_RUN_AS_ROOT = 1
export OMPI_ALLOW_RUN_AS_ROOT_CONFIRM = 1
export OMPI_MCA_rmaps_base_oversubscribe = 1
export PRTE_MCA_rmaps_default_mapping_policy = :oversubscribe

export PATH := $(CURDIR)/build/node/bin:$(PATH)

# The builds for MPICH and for the wheel compile mostly the same objects as the first.
share_objects = export CMAKE_CXX_COMPILER_LAUNCHER=$$(command -v ccache) \
  CCACHE_DIR="$$PWD/build/ccache" CCACHE_BASEDIR="$$PWD"

configure = cmake --preset $(1) --log-level=WARNING >/dev/null
build = $(configure) && cmake --build build/$(1)

.PHONY: demo test test-newest bench scale fuzz lint format clean
.NOTPARALLEL:

demo:
	@scripts/need build mpi
	@$(call build,release)
	mpiexec -n 2 build/release/bin/poisson --imbalance 2 -log_mpi_calls -log_view :stdout,:build/demo.html
	@echo "The same run as a page, to open in a browser: $(CURDIR)/build/demo.html"

test:
	@scripts/need build mpi fortran valgrind test
	@scripts/need petsc || echo "The comparisons with PETSc will be skipped."
	@scripts/need cuda || echo "The tests of NVTX and of GPU timing will be skipped."
	@scripts/need node browser || echo "The tests in a browser will be skipped."
	@scripts/need wheel || echo "The tests of the Python package will be skipped."
	@set -e; export PETSC_PREFIX="$$PWD/build/petsc"; $(share_objects); \
	for preset in dev asan tsan $$(command -v mpicc.mpich >/dev/null && echo mpich); do \
	  echo "==== $$preset ===="; \
	  $(call build,$$preset) || exit; \
	  ctest --test-dir build/$$preset --parallel 2 --output-on-failure --no-tests=error; \
	done

# Run it whenever a dependency or a CMake file changes.
test-newest:
	@scripts/need newest
	@set -e; export NEWEST_TOOLS="$$PWD/build/newest-tools"; $(share_objects); \
	export CONDA_PREFIX="$$NEWEST_TOOLS" PATH="$$NEWEST_TOOLS/bin:$$PATH"; \
	bash -ec 'for script in "$$CONDA_PREFIX"/etc/conda/activate.d/*.sh; do . "$$script" >/dev/null; done; \
	  $(call build,newest) || exit; \
	  ctest --test-dir build/newest --parallel 2 --output-on-failure --no-tests=error'

with_petsc = $$(test -d build/petsc/include && echo --petsc build/petsc)

.PHONY: installed
installed:
	@scripts/need build mpi fortran python
	@scripts/need petsc || echo "Measuring without PETSc."
	@$(call build,release) --target all simulated_job
	@cmake --install build/release --prefix build/installed >/dev/null

bench: installed
	@scripts/need wheel valgrind applications node browser
	@build/python/bin/python -m pip install --quiet --no-build-isolation --no-index --upgrade \
	  --root-user-action=ignore --target build/package -Cbuild-dir=build/wheel .
	python3 bench/run.py build/installed --package build/package --python build/python/bin/python $(with_petsc)
	python3 bench/solver.py build/installed
	python3 bench/unmodified.py build/installed
	python3 bench/estimate.py build/installed
	python3 bench/timeline.py build/installed
	python3 bench/reading.py build/installed
	python3 bench/page.py build/release

scale: installed
	python3 bench/scale.py build/installed build/release $(with_petsc)
	python3 bench/limits.py build/installed

fuzz:
	@scripts/need build fuzz
	@$(call build,fuzz) --target fuzzers
	scripts/fuzz

lint:
	@scripts/need build mpi test lint node wheel
	@$(call configure,lint)
	scripts/lint

format:
	@scripts/need lint node
	scripts/lint --format

clean:
	rm -rf build
