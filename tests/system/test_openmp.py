"""-log_openmp under both runtimes. A busy machine only adds to the times asked for at least."""

import json
import os
import sys
from ctypes.util import find_library

import pytest

from saved import Saved

pytestmark = pytest.mark.without_mpi

# Under GCC's runtime the name is that of the region's body, and under LLVM's that of its caller.
CALLS = {"second_thread_works": 4, "dynamic_loop": 3, "sections": 1, "nested": 1, "tasks": 1}


@pytest.fixture(scope="module", params=["gomp", "omp"])
def link(request):
    """The flags for a runtime. LLVM's has GCC's entry points too."""
    if request.param == "gomp":
        return ["-fopenmp"]
    if not find_library("omp"):
        pytest.skip("needs LLVM's OpenMP runtime")
    return [f"-l:{find_library('omp')}"]


def build(run, link, *flags):
    compiler = "/usr/bin/cc" if os.path.exists("/usr/bin/cc") else "cc"
    source = run.source / "tests/programs/unmodified/regions.c"
    run(compiler, "-fopenmp", "-fPIC", "-c", source)
    run(compiler, "regions.o", "-o", "regions", *link, *flags)
    return run.folder / "regions"


def regions_of(run, *command, before=(), **keywords):
    result = run.flopwatch("run", "-o", "run.json", *before, "--", *command, **keywords)
    assert result.stdout == "12878\n"
    listed = Saved(run.folder / "run.json").whole.get("parallel_regions", ())
    return {region["function"].partition("._omp_fn.")[0]: region for region in listed}


def test_each_kind_of_region_is_counted_and_computes_the_same(run, link):
    program = build(run, link)
    assert run(program).stdout == "12878\n"
    regions = regions_of(run, program)
    assert {name: region["calls"] for name, region in regions.items()} == CALLS
    assert {region["threads"] for region in regions.values()} == {2}
    assert [name for name, region in regions.items() if region["has_tasks"]] == ["tasks"]

    uneven = regions["second_thread_works"]
    idle, busy = uneven["work_by_thread"]
    assert uneven["seconds"] >= uneven["longest_work"] >= busy >= 0.199
    waited = Saved(run.folder / "run.json").whole["total"]["thread_wait_time"]["sum"]
    assert waited >= uneven["seconds"] - idle - 1e-6
    assert idle < busy
    assert "Parallel region" in run.flopwatch("view", "run.json").stdout
    read_back = json.loads(run.flopwatch("view", "run.json", "-f", "json").stdout)
    assert read_back["parallel_regions"] == list(regions.values())


def test_a_runtime_that_is_loaded_later(run, link):
    script = f"import ctypes; ctypes.CDLL('{build(run, link, '-shared')}').play()"
    regions = regions_of(run, sys.executable, "-c", script)
    assert {name: region["calls"] for name, region in regions.items()} == CALLS


def test_it_can_be_switched_off(run, link):
    assert regions_of(run, build(run, link), before=["-log_openmp", "no"]) == {}


def test_another_tool_comes_first(run, link):
    (run.folder / "tool.c").write_text(
        """int creat(const char*, unsigned);
        void* ompt_start_tool(unsigned version, const char* name) {
          creat("asked", 0600);
          return 0;
        }"""
    )
    run("cc", "-shared", "-fPIC", "tool.c", "-o", "tool.so")
    tool = {"OMP_TOOL_LIBRARIES": str(run.folder / "tool.so")}
    has_interface = "-fopenmp" not in link
    assert bool(regions_of(run, build(run, link), env=tool)) != has_interface
    assert ("asked" in run.files()) == has_interface
