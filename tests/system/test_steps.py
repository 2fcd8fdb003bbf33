"""Steps and figures over time, in real programs. A busy machine changes no count here."""

import csv
import json
import os
import signal
from collections import Counter

import pytest

from analysis import findings
from live import OFTEN, calls_saved, top, wait_until
from saved import Saved


@pytest.fixture(scope="module")
def trends(run_once):
    return run_once.compile("unmodified/trends.c", "-g", "-O1")


def spans(run, path="run.json"):
    return list(csv.DictReader(run.flopwatch("view", path, "-f", "steps").stdout.splitlines()))


def steps_in(rows):
    return sum({row["span"]: int(row["steps"]) for row in rows}.values())


def assert_spans_add_up(run, path="run.json"):
    sums = Counter()
    for row in spans(run, path):
        sums.update({(row["event"], figure): float(row[figure]) for figure in ("count", "flops")})
    for event in Saved(run.folder / path).whole["events"]:
        for figure in ("count", "flops"):
            assert sums[event["name"], figure] == event.get(figure, {"sum": 0})["sum"]


def trends_found(run):
    found = {finding["id"]: finding for finding in findings(run, "run.json")}
    return {name: found[name] for name in ("slowing-down", "memory-growth") if name in found}


@pytest.mark.without_mpi
def test_200000_steps_add_up_in_constant_memory_and_a_small_profile(run):
    peaks = []
    for steps in (200_000, 5_000_000):
        run(run.program("stepped"), steps, options="-log_view :run.json")
        assert_spans_add_up(run)
        assert steps_in(spans(run)) == steps
        assert (run.folder / "run.json").stat().st_size < 100_000
        peaks.append(Saved(run.folder / "run.json").whole["total"]["peak_resident"]["max"])
    assert peaks[1] < peaks[0] + 1e6


def test_ranks_with_different_numbers_of_steps_merge(run):
    each = [run.program("flopwatch"), "run", "-o", "run.json", "--"]
    include = f"-I{run.source}/include", f"-L{run.build}/lib", f"-Wl,-rpath,{run.build}/lib"
    source = (run.source / "tests/programs/stepped.c").read_text()
    source = source.replace("  const long", "  MPI_Init(0, 0);\n  const long")
    (run.folder / "job.c").write_text(
        "#include <mpi.h>\n" + source.replace("0;\n}", "MPI_Finalize();}")
    )
    program = run.compile(run.folder / "job.c", *include, "-lflopwatch")
    overview = run.job(*([*each, program, steps] for steps in (30, 0, 100_000))).stderr
    assert "30 to 100,000 steps" in overview
    assert_spans_add_up(run)


@pytest.mark.without_mpi
def test_a_killed_program_keeps_its_figures_over_time(run):
    with run.start(run.program("stepped"), -1, options=OFTEN) as process:
        wait_until(lambda: calls_saved(run, "Solve") > 1000 and "steps/s" in top(run))
        assert "Memory: " in wait_until(lambda: "Memory" in (view := top(run)) and view)
        os.kill(process.pid, signal.SIGKILL)
    run.flopwatch("view", "live", "-o", "run.json")
    assert_spans_add_up(run)
    assert steps_in(spans(run)) > 1000


def test_steps_that_get_slower_are_inferred_and_named(run, trends):
    overview = run.profiled(trends, "slowing").stderr
    assert "60 steps, inferred from the calls of MPI_Bcast" in overview
    assert "Time per step" in overview
    found = trends_found(run)
    assert list(found) == ["slowing-down"]
    assert found["slowing-down"]["function"] == "search"
    assert steps_in(spans(run)) == 60
    assert_spans_add_up(run)


def test_a_leak_is_found_on_its_rank(run, trends):
    run.profiled(trends, "leaking")
    finding = trends_found(run)["memory-growth"]
    assert finding["ranks"] == [1]
    assert "a step on rank 1" in finding["what"]
    assert "would reach its limit" in finding["evidence"]


def test_allocating_once_is_no_leak(run, trends):
    run.profiled(trends, "steady")
    assert "memory-growth" not in trends_found(run)


@pytest.mark.without_mpi
def test_the_gate_compares_runs_of_different_lengths_by_step(run):
    for name, steps in (("short", 50), ("long", 3000), ("none", 0)):
        run(run.program("stepped"), steps, options=f"-log_view :{name}.json")
    whole = run.flopwatch("diff", "short.json", "long.json").stdout
    assert "--per-step" in whole
    assert "A step went from" in whole
    by_step = run.flopwatch("diff", "short.json", "long.json", "--warm-up", "9", "-f", "json")
    rows = {row.get("event"): row for row in json.loads(by_step.stdout)["rows"]}
    assert rows["Solve"]["flops"] == {"old": 1000, "new": 1000, "change": 0}
    gate = "--per-step", "--fail-over", "5%"
    assert (
        "[unsure-steps]" in run.flopwatch("diff", "short.json", "none.json", *gate, status=2).stderr
    )
    refusal = run.flopwatch("diff", "short.json", "none.json", "--per-step", status=2).stderr
    assert "none.json" in refusal
    assert "it has no steps" in refusal


@pytest.mark.without_mpi
def test_without_log_system_there_are_no_figures_over_time(run):
    run(run.program("stepped"), 5, options="-log_view :run.json -log_system no")
    assert "-log_system" in run.flopwatch("view", "run.json", "-f", "steps", status=2).stderr
