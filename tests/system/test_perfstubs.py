"""The PerfStubs client, and flopwatch as the tool behind any client."""

import csv
import shutil
from collections import Counter

import pytest

from real_petsc import build_against_petsc
from report import Report

FOUND, NOT_FOUND = 1, 2
HERE = "void every_macro() [{file.cpp} {1,0}]"


def client(run, scenario, tool="flopwatch_perfstubs", **keywords):
    command = run.program("perfstubs_client"), scenario
    return run(*command, env=run.preloading(tool), status=FOUND, **keywords)


def test_every_macro_reaches_the_tool(run):
    result = client(run, "every_macro", "printing_tool")
    assert result.stderr == ""
    assert result.stdout.splitlines() == [
        *["initialize", "metadata mesh fine", "start phase Step 7", "create Loop"],
        *["start Loop", "sample Queue -1", "stop Loop", "start Loop", "sample Queue 5"],
        *["stop Loop", "stop phase Step 7", "sample Queue 2", "parameter Size 5000000000"],
        *["start string One", "start string Two", "stop string One", "stop current"],
        *["thread", "create Scoped", "start Scoped", "stop Scoped"],
        *["pause", "start Scoped", "stop Scoped", "resume"],
        *[f"create {HERE}", f"start {HERE}", f"stop {HERE}", "finalize"],
    ]


def test_without_a_tool_the_client_is_silent_unless_tau_was_expected(run):
    command = run.program("perfstubs_client"), "queries"
    result = run(*command, status=NOT_FOUND)
    assert (result.stdout, result.stderr) == ("of another tool: 0\n", "")
    assert "no tool is loaded" in run(*command, status=NOT_FOUND, env={"TAU_EXEC_PATH": "x"}).stderr


def test_each_missing_function_is_one_warning(run):
    warnings = client(run, "queries", "least_tool").stderr.splitlines()
    assert "PerfStubs: the tool has no ps_tool_finalize" in warnings
    assert len(warnings) == len(set(warnings)) == 18


def test_the_fortran_macros_pass_their_numbers(run):
    if not shutil.which("gfortran") or run.sanitize:
        pytest.skip("needs gfortran, and no sanitizer")
    sources = [run.source / "tests/programs/perfstubs_client.F90"]
    sources += [run.build / "lib/libflopwatch_perfstubs_client.a"]
    run("gfortran", f"-I{run.source}/bindings/perfstubs/include", *sources, "-o", "app")
    assert run("./app", env=run.preloading("printing_tool")).stdout.splitlines() == [
        *["initialize", "create Loop", "start phase Step 7", "start Loop", "sample Queue 2.5"],
        *["parameter Size 3", "stop Loop", "stop phase Step 7", "metadata mesh fine", "finalize"],
    ]


def test_the_tool_prints_the_summary_unasked(run):
    result = client(run, "every_macro")
    report = Report(result.stdout)
    assert result.stderr == ""
    assert {key: row.count for key, row in report.rows.items()} == {
        **{("Main Stage", name): 1 for name in ("One", "Two", "Scoped", HERE)},
        ("Step[7]", "Loop"): 2,
    }
    assert report.section("Sampled values") == {
        ("Queue", None): ["3", "-1", "2", "5", "2.45", "6"],
        ("Size (parameter)", None): ["1", "5000000000", "5e+09", "5000000000", "0", "5000000000"],
    }
    assert "\n  mesh: fine\n" in result.stdout


@pytest.mark.parametrize(
    ("options", "printed"),
    [
        ("-log_view :a", False),
        ("-log_view 0", False),
        ("-log_trace a", False),
        ("-log_view_memory", True),
        ("-log_perfstubs", True),
    ],
)
def test_options_that_say_what_to_record_replace_the_default(run, options, printed):
    assert (client(run, "again", options=options).stdout != "") == printed


def test_the_queries_give_true_data(run):
    assert client(run, "queries", options="-log_view 0").stdout.splitlines() == [
        *["of another tool: 0", "timer Loop on 0: 2", "timer One on 0: 1", "timer Two on 0: 1"],
        *["timer Scoped on 1: 1", f"timer {HERE} on 0: 1"],
        *["counter Queue: 3 6 -1 5 30", "counter Queue: 0 0 0 0 0", "metadata mesh: fine"],
    ]


def test_mistakes_are_named_and_repaired(run):
    result = client(run, "mistakes")
    assert Report(result.stdout).events == ["Scoped"]
    causes = ["none running", "event 'Stray'", "stage 'Stray[others]'", "sample of 'Odd'"]
    for cause, warning in zip(causes, result.stderr.splitlines(), strict=True):
        assert cause in warning


@pytest.mark.parametrize(
    ("scenario", "counts"),
    [
        ("overlapping_phases", {("Q[0]", "Scoped"): 1, ("Main Stage", "Scoped"): 1}),
        ("across_a_pause", {("Main Stage", "Before"): 1, ("Main Stage", "Scoped"): 1}),
        ("again", {("Main Stage", "Scoped"): 3}),
        (
            "many_phases",
            {(f"Step[{i}]", "Scoped"): 1 for i in range(100)} | {("Step[others]", "Scoped"): 19900},
        ),
    ],
)
def test_awkward_clients(run, scenario, counts):
    result = client(run, scenario)
    assert {key: row.count for key, row in Report(result.stdout).rows.items()} == counts
    assert result.stderr == ""


def test_a_dump_survives_the_program(run):
    command = run.program("perfstubs_client"), "dump_and_die"
    run(*command, env=run.preloading("flopwatch_perfstubs"), options="-log_view :a")
    assert Report(run.read("a"))["Scoped"].count == 1


@pytest.fixture(scope="module")
def petsc_solve(run_once):
    return build_against_petsc(run_once, "unmodified/petsc_solve.c")


@pytest.mark.parametrize(
    ("solver", "muted"),
    [
        ("-ksp_type gmres -pc_type ilu", []),
        ("-ksp_type cg -pc_type jacobi", []),
        # PETSc mutes some calls of these in its own table, and passes them on all the same.
        ("-pc_type gamg", ["KSPSetUp", "KSPSolve", "PCSetUp", "PCApply"]),
    ],
)
def test_real_petsc_gives_the_counts_of_its_own_table(run, petsc_solve, solver, muted):
    options = ["-log_perfstubs", "-log_view", ":theirs:ascii_csv", *solver.split()]
    result = run(petsc_solve, *options, env=run.preloading("flopwatch_perfstubs"))

    theirs = Counter()
    for row in csv.DictReader(run.read("theirs").splitlines()):
        if row["Event Name"] != "summary":
            theirs[row["Event Name"]] += int(row["Count"])
    ours = {name: row.count for (_, name), row in Report(result.stdout).rows.items()}
    assert (ours.pop("Larger"), ours.pop("Main Stage") > 0) == (1, True)
    assert all(ours.pop(name) > theirs.pop(name) for name in muted)
    assert ours == +theirs
    assert len(ours) > 10
    assert result.stderr == ""
