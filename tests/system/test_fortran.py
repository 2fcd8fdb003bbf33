"""The Fortran module, from an installation."""

import re

import pytest

from consuming import APP, STRICT, build_with_cmake, check_alone, pkg_config
from saved import Saved
from traffic import FORTRAN_FLAGS, check_counts


@pytest.fixture(scope="module")
def flags(run_once, prefix):
    return pkg_config(run_once, prefix, "flopwatch-fortran")


@pytest.fixture(scope="module")
def heat(run_once, flags):
    source = run_once.source / "examples/heat.f90"
    return run_once.compile(source, "-Wall", "-Werror", *flags, compiler=run_once.mpifort)


def test_every_call(run, flags):
    more = "-std=f2018", "-fopenmp", "-fcheck=all"
    program = run.compile("fortran/calls.f90", *STRICT, *more, *flags, compiler="gfortran")
    result = run(program, "", "-log_view", ":the run.json")
    assert result.stdout.startswith("Before the view\n")
    assert re.search(r"^Even +10000 .* 2.00e\+04 ", result.stdout, re.MULTILINE)
    profile = Saved(run.folder / "the run.json")
    assert profile.sums("count") == {"Paused": 1, "Even": 10000, "NotQuiteEven": 10000}
    assert profile.whole["metadata"] == [{"key": "mesh", "value": "fine", "differs": False}]
    assert len(profile.whole["misuses"]) == 2
    assert profile.whole["steps"]["most"] == 1
    assert {"dump.0", "rank.txt"} < set(run.files())


@pytest.mark.parametrize("under_run", [False, True])
def test_the_example_has_exact_counts(run, heat, under_run):
    if under_run:
        result = run.profiled(heat)
    else:
        result = run.job(*2 * [[heat, "-log_view", ":run.json"]])
        assert result.stderr == ""
    assert result.stdout == "The heat adds up to 300000.0\n"
    profile = Saved(run.folder / "run.json")
    assert profile["Solve", "Update"]["per_rank"]["count"] == [500, 500]
    assert profile["Solve", "Update"]["per_rank"]["flops"] == [2e8, 2e8]
    assert profile["Solve", "Halo"]["per_rank"]["sent_bytes"] == [8000, 8000]
    assert profile["Total"]["per_rank"]["reductions"] == [1, 1]


@pytest.mark.parametrize("binding", ["header", "module", "f08"])
def test_linking_counts_each_mpi_call_once(run, flags, binding):
    flags = f"-D{binding}", *FORTRAN_FLAGS, "-Wl,--as-needed", *flags
    program = run.compile("unmodified/traffic.F90", *flags, compiler=run.mpifort)
    assert run.job([program], [program], options="-log_view :run.json -log_mpi_calls").stderr == ""
    check_counts(Saved(run.folder / "run.json"))


def test_with_the_package_for_c_as_well(run, prefix, flags):
    flags = "-Df08", *FORTRAN_FLAGS, *flags, *pkg_config(run, prefix, "flopwatch-mpi")
    program = run.compile("unmodified/traffic.F90", *flags, compiler=run.mpifort)
    assert run.job([program], [program], options="-log_view :run.json -log_mpi_calls").stderr == ""
    check_counts(Saved(run.folder / "run.json"))


def test_a_project_in_fortran_alone(run, prefix):
    out = build_with_cmake(run, "LANGUAGE=Fortran", f"CMAKE_PREFIX_PATH={prefix}")
    check_alone(run, out / "app")


def test_the_module_from_its_source(run, prefix, flags):
    source = prefix / "include/flopwatch/fortran/flopwatch.f90"
    libraries = [flag for flag in flags if not flag.startswith("-I")]
    run("gfortran", "-fdefault-integer-8", source, APP.with_suffix(".f90"), *libraries)
    check_alone(run, "./a.out")
