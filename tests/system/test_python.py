"""The wheel: built from a git URL, installed into a clean environment, and used from outside."""

import os
import shutil
import signal
from pathlib import Path

import pytest

from consuming import APP, check_job, committed_copy, pkg_config
from docs import blocks
from report import TITLE, Report
from saved import Saved
from traffic import check_counts

# An environment with the tools to build the wheel, and mpi4py.
NEWEST = os.environ.get("NEWEST_TOOLS")
TOOLS = Path(NEWEST or Path(__file__).parents[2] / "build/python")
WITH_MPI4PY = {"PYTHONPATH": str(next(TOOLS.glob("lib/python3*/site-packages"), ""))}
COMPILERS = {"CC": "cc", "CXX": "c++"}
REPORT = "-log_view :run.json"

pytestmark = pytest.mark.skipif(
    not (NEWEST or (TOOLS.exists() and shutil.which("mpicc.mpich"))),
    reason="needs `scripts/need wheel test`",
)


@pytest.fixture(scope="module")
def python(run_once):
    """It has the wheel and nothing else. The wheel has a layer for each MPI that is found."""
    run = run_once
    settings = ("cmake.define.FLOPWATCH_WERROR=ON",)
    settings += ("build-dir=build/wheel",)  # as deep as the others, for the compiler's cache
    same_compilers = {name: os.environ.get(name, usual) for name, usual in COMPILERS.items()}
    pip = TOOLS / "bin/python", "-m", "pip"
    run(
        *pip, "wheel", "--no-build-isolation", "--no-index", *(f"-C{each}" for each in settings),
        f"git+file://{committed_copy(run)}",
        env=same_compilers | {"TMPDIR": str(run.folder), "CCACHE_BASEDIR": str(run.folder)},
        timeout=800,
    )  # fmt: skip
    run(TOOLS / "bin/python", "-m", "venv", "--without-pip", "clean")
    run(*pip, "--python", "clean/bin/python", "install", "--no-index", *run.folder.glob("*.whl"))
    return run.folder / "clean/bin/python"


def job(run, *command, **keywords):
    return run(TOOLS / "bin/mpiexec", "-n", 2, *command, env=WITH_MPI4PY, **keywords)


def test_the_package_from_inside(run, python):
    tests = run.source / "tests/python"
    run(python, "-B", "-m", "pytest", "-q", "-p", "no:cacheprovider", tests, env=WITH_MPI4PY)


def test_a_script_is_profiled_and_read_back(run, python):
    script = "import flopwatch\nwith flopwatch.Event('Work'): flopwatch.add_flops(1000)"
    script += "\nfor _ in range(3): flopwatch.step()"
    assert run(python, "-c", script, options=REPORT).stderr == ""
    reading = "import flopwatch; print(flopwatch.load('run.json').events[0]['flops']['sum'])"
    assert run(python, "-c", reading, options=REPORT).stdout == "1000\n"
    parts = (
        "import flopwatch; p = flopwatch.load('run.json'); "
        "print('compute' in p.account, len(p.hosts), p.files, p.parallel_regions)"
    )
    assert run(python, "-c", parts).stdout == "True 1 [] []\n"
    steps = (
        "import flopwatch; p = flopwatch.load('run.json'); "
        "print(p.steps['most'], [row['flops'] for row in p.spans])"
    )
    assert run(python, "-c", steps).stdout == "3 [1000.0, 0.0, 0.0, 0.0]\n"
    command = python.with_name("flopwatch")
    assert Report(run(command, "view", "run.json", "-f", "text").stdout)["Work"].flops == 1000
    run(command, "run", "-o", "again.json", "--", python, "-c", script)
    assert Saved(run.folder / "again.json").sums("flops") == {"Work": 1000}


def test_a_script_runs_on_while_flopwatch_is_off(run, python):
    script = """
import flopwatch
flopwatch.init()
flopwatch.tree_start()
with flopwatch.Handler(), flopwatch.Stage("Solve"), flopwatch.Event("Work"): flopwatch.add_flops(1)
flopwatch.view()
print(flopwatch.snapshot().events, flopwatch.Event("Work").figures().flops)
"""
    result = run(python, "-c", script, options=REPORT, env={"FLOPWATCH_OFF": "1"})
    assert (result.stdout, result.stderr, run.files()) == ("[] 0.0\n", "", [])


def test_the_command_starts_no_python_and_leaves_the_environment(run, python):
    command = python.with_name("flopwatch")
    assert command.read_bytes().startswith(b"\x7fELF")
    bare = "env", "-i", "FLOPWATCH_OFF=1", "LANG=C"
    assert run(*bare, command, "run", "/usr/bin/env").stdout == run(*bare, "/usr/bin/env").stdout


@pytest.mark.skipif(bool(NEWEST), reason="needs Debian's two MPIs")
@pytest.mark.parametrize("mpi", ["openmpi", "mpich"])
@pytest.mark.parametrize("ending", ["", "-{}"])
def test_one_build_serves_both_mpis_and_pkg_config_fits_either(run, python, mpi, ending):
    """The wheel holds a whole installation."""
    package = next(python.parents[1].glob("lib/*/site-packages/flopwatch"))
    run.mpiexec = f"mpiexec.{mpi}"
    for name, source in ("mpi", APP), ("petsclog", APP.with_name("petsc_app.c")):
        flags = pkg_config(run, package, f"flopwatch-{name}{ending.format(mpi)}")
        run(f"mpicc.{mpi}", "-DWITH_MPI", source, "-o", "app", *flags)
        check_job(run, "./app")


@pytest.mark.parametrize(("language", "code"), blocks("python"))
def test_the_code_in_the_docs(run, python, language, code):
    shutil.copy(run.source / "tests/samples/uneven.json", run.folder / "run.json")
    assert run(python, "-c", code, "-log_view", "-log_strict", env=WITH_MPI4PY).stderr == ""


def test_the_stubs_are_installed_and_name_what_exists(run, python):
    package = next(python.parents[1].glob("lib/*/site-packages/flopwatch"))
    assert (package / "py.typed").exists()
    for module in ("_core", "_readers"):
        names = run(python, "-c", f"from flopwatch import {module} as m; print(*vars(m))").stdout
        lines = (package / f"{module}.pyi").read_text().replace("(", " ").replace(":", " ")
        stubs = {line.split()[1] for line in lines.split("\n") if line.startswith(("def", "class"))}
        assert stubs == {name for name in names.split() if not name.startswith("__")}


@pytest.mark.parametrize("order", ["python_first", "library_first"])
def test_three_languages_give_one_tree(run, python, prefix, order):
    sources = [run.source / "tests/programs/mixed" / name for name in ("driver.cpp", "kernel.f90")]
    flags = pkg_config(run, prefix, "flopwatch-fortran")
    run("gfortran", "-shared", "-fPIC", *sources, "-o", "libmixed.so", *flags, "-lstdc++")
    result = run(python, sources[0].with_name("main.py"), order, options=REPORT)
    (loaded,) = result.stdout.split()
    assert loaded.startswith(str(prefix)) == (order == "library_first")
    profile = Saved(run.folder / "run.json")
    assert profile.paths()[-1] == "Main Stage > Solve > Python > C++ > Fortran > Callback"
    figures = [(node["count"]["sum"], node["flops"]["sum"]) for node in profile.whole["tree"][1:]]
    assert figures == [(1, 2211), (1, 2211), (1, 2210), (2, 2200), (2, 2000)]


def test_the_example_has_exact_counts(run, python):
    result = job(run, python, run.source / "examples/power_method.py", *REPORT.split())
    assert (result.stdout, result.stderr) == ("The largest eigenvalue is 500.0\n", "")
    each = Saved(run.folder / "run.json")["Solve", "MatMult"]["per_rank"]
    assert (each["count"], each["flops"], each["reductions"]) == ([100] * 2, [1e8] * 2, [100] * 2)


@pytest.mark.parametrize(
    "start",
    [
        "import flopwatch",
        "import mpi4py.MPI, flopwatch",
        "import mpi4py; mpi4py.rc(initialize=False, finalize=True)\n"
        "import flopwatch, mpi4py.MPI; mpi4py.MPI.Init()",
    ],
)
@pytest.mark.parametrize("under_run", [False, True])
def test_mpi4py_is_counted_in_any_order(run, python, start, under_run):
    script = start + "\n" + (run.source / "tests/programs/unmodified/traffic.py").read_text()
    if under_run:
        job(run, python.with_name("flopwatch"), "run", "-o", "run.json", "--", python, "-c", script)
    else:
        assert job(run, python, "-c", script, options=f"{REPORT} -log_mpi_calls").stderr == ""
    check_counts(Saved(run.folder / "run.json"))


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_workers_leave_the_report_to_their_parent(run, python, method):
    script = run.source / "tests/programs/pool.py"
    result = run(python, script, method, "-log_view", ":stdout,:run.json", options="-log_view")
    assert (result.stdout.count(TITLE), result.stderr, run.files()) == (1, "", ["run.json"])
    assert Saved(run.folder / "run.json").sums("count") == {"Parent": 1}


def test_a_handler_that_is_busy_at_exit(run, python):
    script = """
import threading, flopwatch
class Slow(flopwatch.Handler):
    def begin(self, moment): busy.set(); sum(range(10000))
def work():
    while True:
        with flopwatch.Event("Work"): pass
busy = threading.Event()
Slow().start()
threading.Thread(target=work, daemon=True).start()
busy.wait()
"""
    assert Report(run(python, "-c", script, options="-log_view").stdout).events == ["Work"]


def test_a_handler_hears_native_threads_whose_caller_holds_the_lock(run, python, prefix):
    flags = "-shared", "-fPIC", "-fopenmp", *pkg_config(run, prefix, "flopwatch")
    run.compile("mixed/threads.c", *flags, compiler="cc")
    script = """
import ctypes, flopwatch
class Printer(flopwatch.Handler):
    def end(self, moment): print(moment.thread)
with Printer(): ctypes.PyDLL("./threads").work_on_four_threads()
"""
    assert sorted(run(python, "-c", script).stdout.split()) == ["0", "1", "2", "3"]


def test_a_second_copy_of_the_library_is_noticed(run, python, prefix):
    script = f"import ctypes, flopwatch; ctypes.CDLL('{next(prefix.glob('*/libflopwatch.so'))}')"
    assert "a second libflopwatch" in run(python, "-c", script).stderr


def test_an_interrupted_script_still_reports(run, python):
    script = "import flopwatch\nwith flopwatch.Event('Work'): raise KeyboardInterrupt"
    result = run(python, "-c", script, options="-log_view", status=-signal.SIGINT)
    assert Report(result.stdout).events == ["Work"]


@pytest.mark.parametrize("options", [None, REPORT])
@pytest.mark.parametrize("before_mpi", [False, True])
def test_one_rank_may_import_it(run, python, options, before_mpi):
    first = "int(os.environ.get('PMI_RANK', os.environ.get('PMIX_RANK'))) == 0"
    steps = ["from mpi4py import MPI", f"if {first}: import flopwatch"]
    script = "\n".join(["import os", *steps[:: -1 if before_mpi else 1], ""])
    script += "assert MPI.COMM_WORLD.bcast(42) == 42"
    warnings = job(run, python, "-c", script, options=options).stderr
    assert run.files() == (["run.json.0"] if options else [])
    assert options or warnings == ""


def test_the_rank_may_be_a_worker_that_was_forked(run, python):
    script = """
import multiprocessing
def work():
    from mpi4py import MPI
    MPI.COMM_WORLD.Barrier()
    MPI.Finalize()
worker = multiprocessing.get_context("fork").Process(target=work)
worker.start()
worker.join()
"""
    job(run, python.with_name("flopwatch"), "run", "-o", "run.json", "--", python, "-c", script)
    assert Saved(run.folder / "run.json").sums("count") == {"MPI_Barrier": 2}


def test_a_pool_of_ranks_does_not_wait_for_an_import(run, python):
    script = """
import flopwatch, mpi4py.futures
if __name__ == "__main__":
    flopwatch.init()
    with flopwatch.Event("Map"), mpi4py.futures.MPIPoolExecutor() as pool:
        pool.submit(abs, 1).result()
"""
    (run.folder / "app.py").write_text(script)
    job(run, python, "-m", "mpi4py.futures", "app.py", options=REPORT)
    assert Saved(run.folder / "run.json.0").sums("count") == {"Map": 1}
