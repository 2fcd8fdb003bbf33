"""`flopwatch run` on real PETSc, whose own MPI is conda's MPICH."""

import csv

import pytest

from real_petsc import (
    build_against_petsc,
    build_against_the_systems_petsc,
    other_petscs,
    petsc_prefix,
)
from saved import Saved

SOLVE = "unmodified/petsc_solve.c"


@pytest.fixture
def prefix(run):
    if run.mpi_family() != "mpich":
        pytest.skip("needs the layer for MPICH")
    return petsc_prefix(run)


@pytest.fixture(scope="module")
def solve(run_once):
    return build_against_petsc(run_once, SOLVE)


def test_each_call_of_tsstep_is_a_step(run, prefix):
    program = build_against_petsc(run, "unmodified/petsc_steps.c")
    overview = run.profiled(program, mpiexec=prefix / "bin/mpiexec").stderr
    assert "25 steps of PETSc's TSStep" in overview
    rows = csv.DictReader(run.flopwatch("view", "run.json", "-f", "steps").stdout.splitlines())
    steps = [(row["first_step"], row["count"]) for row in rows if row["event"] == "TSStep"]
    assert steps == [(str(step), "2") for step in range(25)]


def test_petscs_handler_for_all_signals_does_not_stop_the_sampling(run, prefix, solve):
    run.profiled(solve, mpiexec=prefix / "bin/mpiexec")
    stacks = Saved(run.folder / "run.json").whole["sampled_stacks"]
    assert (stacks["ranks"], stacks["remarks"]) == (2, [])


def by_rank(row, metric):
    values = row["per_rank"].get(metric, [0] * row["ranks"])
    return dict(zip(row["per_rank"]["rank"], values, strict=True))


def compare_with_petscs_log(run, prefix, command, solver):
    """Returns the rows of PETSc's own log, and the profile."""
    options = {"PETSC_OPTIONS": f"{solver} -log_view :theirs:ascii_csv"}
    result = run.profiled(*command, mpiexec=prefix / "bin/mpiexec", env=options)
    assert result.stderr.count("flopwatch (rank") == 1

    rows = list(csv.DictReader(run.read("theirs").splitlines()))
    theirs = {
        (row["Stage Name"], row["Event Name"], int(row["Rank"])): (
            int(row["Count"]),
            float(row["FLOP"]),
        )
        for row in rows
        if row["Event Name"] != "summary" and int(row["Count"]) > 0
    }
    profile = Saved(run.folder / "run.json")
    ours = {
        (stage, name, rank): (count, by_rank(row, "flops")[rank])
        for (stage, name), row in profile.events.items()
        for rank, count in by_rank(row, "count").items()
        if not name.startswith("MPI_")
    }
    assert ours == theirs
    assert len(ours) > 60
    return rows, profile


SOLVERS = "-ksp_type gmres", "-ksp_type cg -pc_type gamg"

# An empty list of parameters would make a test that is always skipped.
if other_petscs():

    @pytest.mark.parametrize("other", other_petscs(), ids=lambda prefix: prefix.name)
    def test_other_petscs_have_the_counts_and_flops_of_their_own_logs(run, other):
        if run.mpi_family() != ("openmpi" if other.name.endswith("openmpi") else "mpich"):
            pytest.skip("needs the layer for that PETSc's MPI")
        solve = build_against_petsc(run, SOLVE, prefix=other)
        for solver in SOLVERS:
            compare_with_petscs_log(run, other, [solve], solver)
        handlers = build_against_petsc(run, "unmodified/petsc_handlers.c", prefix=other)
        assert run.flopwatch("run", "-o", "run.json", handlers).stdout == "0 1\n"


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("language", ["c", "python"])
def test_a_solve_has_the_counts_and_flops_of_petscs_own_log(run, prefix, solve, language, solver):
    script = run.source / "tests/programs/unmodified/petsc_solve.py"
    command = [solve] if language == "c" else [prefix / "bin/python", script]
    rows, profile = compare_with_petscs_log(run, prefix, command, solver)

    # PETSc does not see its own reductions where MPI has large counts.
    norms = [row for row in rows if row["Event Name"] == "VecNorm"]
    assert [float(row["Num Reductions"]) for row in norms] == [0] * 4
    norm = profile["Larger", "VecNorm"]
    assert norm["reductions"] == norm["count"]
    assert any(path.endswith("VecNorm > MPI_Allreduce") for path in profile.paths())


def test_objects_and_messages_are_counted_once(run, prefix, solve):
    result = run.profiled(solve, "-pc_type", "none", "-log_view", mpiexec=prefix / "bin/mpiexec")
    profile = Saved(run.folder / "run.json")
    product = profile["Larger", "MatMult"]
    assert product["sends"] == product["receives"] == product["count"]

    objects = {row["class"]: row for row in profile.whole["stages"][1]["object_counts"]}
    table = result.stdout.rsplit("--- Event Stage 1: Larger", 1)[1].splitlines()
    theirs = next(line.split() for line in table if line.split()[:1] == ["Vector"])
    assert [objects["Vector"][what] for what in ("created", "destroyed")] == [
        2 * int(n) for n in theirs[1:3]
    ]


def test_the_programs_own_events_are_among_petscs(run, prefix):
    flags = (
        f"-I{run.source}/include",
        f"-L{run.build}/lib",
        f"-Wl,-rpath,{run.build}/lib",
        "-lflopwatch",
    )
    program = build_against_petsc(run, "unmodified/petsc_with_events.c", *flags)
    run.profiled(program, mpiexec=prefix / "bin/mpiexec")
    profile = Saved(run.folder / "run.json")
    assert "Main Stage > Mine > VecDot > MPI_Allreduce" in profile.paths()
    assert profile.sums("flops") == {"Mine": 2 * 2 * 119, "VecDot": 2 * 2 * 19}
    assert profile.whole["misuses"] == []


@pytest.fixture(scope="module")
def handlers(run_once):
    return build_against_petsc(run_once, "unmodified/petsc_handlers.c")


def test_the_program_has_petscs_logging_to_itself(run, prefix, handlers):
    result = run.flopwatch("run", "-o", "run.json", handlers)
    assert result.stdout == run(handlers).stdout == "0 1\n"
    assert "all of PETSc's places for log handlers" in result.stderr


def test_work_on_a_gpu_is_passed_on_and_the_times_of_launches_are_not(run, prefix, handlers):
    run.flopwatch("run", "-o", "run.json", handlers, "gpu")
    profile = Saved(run.folder / "run.json")
    figures = "flops", "gpu_flops", "copies_to_gpu", "bytes_to_gpu", "time"
    assert [profile["Launch"][name]["sum"] for name in figures] == [110, 100, 2, 16, None]
    assert profile["KSPSolve"]["time"]["sum"] > 0


def test_the_ranks_of_a_solver_server_are_counted(run, prefix, solve):
    options = "-mpi_linear_solver_server", "-mpi_linear_solver_server_minimum_count_per_rank", 1
    result = run.profiled(solve, *options, "-log_view", mpiexec=prefix / "bin/mpiexec")
    theirs = next(line for line in result.stdout.splitlines() if line.startswith("Flops:"))
    flops = Saved(run.folder / "run.json").whole["total"]["flops"]
    assert flops["min"] > 0
    assert flops["sum"] == pytest.approx(float(theirs.split()[-1]), rel=1e-3)


def run_with_simulated_petsc(run, **changes):
    """Returns what flopwatch prints, once the program has ended normally."""
    source = run.source / "tests/programs/unmodified/simulated_petsc.c"
    macros = {"PER_THREAD": "", "HEADER_WORDS": 60, "BEFORE": "", "AFTER": "", "SLOTS": 4} | changes
    definitions = (f"-D{name}={value}" for name, value in macros.items())
    run("cc", "-shared", "-fPIC", *definitions, source, "-o", "petsc.so")
    run("cc", "-DPROGRAM", "-pthread", source, "./petsc.so")
    result = run.flopwatch("run", "-o", "run.json", "./a.out")
    assert result.stdout == "done\n"
    return result.stderr


@pytest.mark.without_mpi
@pytest.mark.parametrize("changes", [{"HEADER_WORDS": 5}, {"PER_THREAD": "__thread"}], ids=str)
def test_the_bridge_fits_any_header_and_totals_for_each_thread(run, changes):
    assert "cannot attach" not in run_with_simulated_petsc(run, **changes)
    work = Saved(run.folder / "run.json")["Work"]
    assert (work["count"]["sum"], work["flops"]["sum"]) == (3, 321)


@pytest.mark.without_mpi
@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"BEFORE": "void* more;"}, "its log handlers have an unknown layout"),
        ({"AFTER": "void* more;"}, "its log handlers have an unknown layout"),
        ({"HEADER_WORDS": 1000}, "its log handlers have an unknown layout"),
        ({"SLOTS": 8}, "its list of log handlers has an unknown layout"),
        ({"petsc_gtime_th": "renamed"}, "it does not export its totals"),
        ({"MPIUNI_TMP": "renamed"}, "its MPI is of no known family"),
        ({"PetscLogEventGetName": "renamed"}, "undefined symbol: PetscLogEventGetName"),
    ],
    ids=str,
)
def test_a_petsc_that_fails_a_check_runs_without_the_bridge(run, changes, reason):
    errors = run_with_simulated_petsc(run, **changes)
    assert "the bridge cannot attach to PETSc 3.99" in errors
    assert reason in errors
    assert "Its events are left out" in errors


def test_mpi4py_with_an_mpi_of_another_name_gets_no_second_one(run, prefix):
    script = (
        "from mpi4py import MPI; MPI.COMM_WORLD.Barrier(); print(open('/proc/self/maps').read())"
    )
    result = run.profiled(
        prefix / "bin/python", "-c", script, ranks=1, mpiexec=prefix / "bin/mpiexec"
    )
    libraries = {
        word for word in result.stdout.split() if "/libmpi.so" in word or "/libmpich" in word
    }
    assert len(libraries) == 1
    assert Saved(run.folder / "run.json").sums("count") == {"MPI_Barrier": 1}


def test_libraries_that_python_loaded_privately_stay_private(run, prefix):
    script = """if True:
        import ctypes
        from petsc4py import PETSc
        PETSc.Vec().createSeq(5).set(1)
        print([hasattr(ctypes.CDLL(None), name) for name in ("ddot_", "VecNorm", "MPI_Send")])"""
    command = prefix / "bin/python", "-c", script
    assert run.flopwatch("run", "-o", "run.json", *command).stdout == run(*command).stdout
    assert Saved(run.folder / "run.json").sums("count")["VecSet"] >= 1


def test_without_its_bridge_petsc_comes_through_perfstubs(run, prefix, solve):
    run("cmake", "--install", run.build, "--prefix", "installed")
    next(run.folder.glob("installed/lib*/**/libflopwatch_petsc_bridge.so")).unlink()
    result = run(
        prefix / "bin/mpiexec", "-n", 2, "installed/bin/flopwatch", "run", "-o", "run.json", solve
    )
    assert result.stderr.count("the bridge cannot attach to PETSc 3.25") == 1
    assert "through PerfStubs instead" in result.stderr
    assert result.stdout == run(prefix / "bin/mpiexec", "-n", 2, solve).stdout
    assert Saved(run.folder / "run.json").sums("count")["KSPSolve"] == 4


def test_an_mpi_without_a_layer_is_named(run, solve):
    if run.mpi_family() == "mpich":
        pytest.skip("needs a build without the layer for MPICH")
    result = run.profiled(solve, mpiexec=petsc_prefix(run) / "bin/mpiexec")
    assert result.stderr.count("the program's MPI is mpich (") == 1
    assert "-DMPI_HOME=" in result.stderr


def test_a_petsc_without_handlers_still_has_its_mpi_calls_counted(run):
    program = build_against_the_systems_petsc(run, SOLVE)
    if run.mpi_family() != "openmpi" or run("pkg-config", "--modversion", "petsc").stdout >= "3.20":
        pytest.skip("needs a PETSc before 3.20, with Open MPI")
    assert run.profiled(program).stderr.count("has no log handlers") == 1
    assert Saved(run.folder / "run.json").sums("count")["MPI_Allreduce"] > 0
