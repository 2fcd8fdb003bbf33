"""Waiting, transfer and traffic under `flopwatch run`. Times are only compared within one run."""

import json
import shutil
import sys

import pytest

from analysis import ids
from saved import Saved
from timelines import RECORD


@pytest.fixture(scope="module")
def waits(run_once):
    return run_once.compile("unmodified/waits.c", "-g", "-O1")


def by_rank(row, metric):
    return row["per_rank"].get(metric, [0, 0])


def analysis(run):
    return json.loads(run.flopwatch("view", "run.json", "-f", "analysis").stdout)


def waiting_in_timeline(run):
    made = run.flopwatch("timeline", "tl", "-f", "otf2", "-o", "archive", status=None)
    if not shutil.which("otf2-print") or "without OTF2" in made.stderr:
        pytest.skip("OTF2 is not installed")
    return json.loads(run(sys.executable, run.source / "bench/timeline_waits.py", "archive").stdout)


@pytest.mark.parametrize("scenario", ["turns", "wait", "large"])
def test_waiting_is_what_the_timeline_of_the_same_run_gives(run, waits, scenario):
    run.profiled(waits, scenario, before=RECORD.split())
    total = Saved(run.folder / "run.json").whole["total"]
    tolerance = {"rel": 0.1, "abs": total["time"]["max"] / 100}
    assert by_rank(total, "mpi_wait_time") == pytest.approx(waiting_in_timeline(run), **tolerance)


@pytest.mark.parametrize(
    ("scenario", "call"),
    [
        ("wait", "MPI_Wait"),
        ("swapped", "MPI_Wait"),
        ("crowded", "MPI_Wait"),
        ("poll", "MPI_Test"),
        ("probe", "MPI_Probe"),
        ("matched", "MPI_Mprobe"),
        ("collective", "MPI_Wait"),
        ("receiver", "MPI_Wait"),
    ],
)
def test_each_way_to_wait_is_seen_with_who_was_late_and_what_it_ran(run, waits, scenario, call):
    run.profiled(waits, scenario)
    saved = Saved(run.folder / "run.json")
    assert saved[call]["mpi_wait_time"]["max_rank"] == 1
    assert saved[call]["mpi_wait_time"]["max"] > saved.whole["total"]["mpi_wait_time"]["max"] / 2
    found = analysis(run)
    assert found["late_ranks"][0]["rank"] == 0
    assert {"produce", "spin"} & {each["name"] for each in found["late_functions"][:2]}
    assert sum(found["account"].values()) == pytest.approx(found["seconds"])
    assert found["account"]["mpi_wait"] > 0


def test_call_sites_of_one_function_are_told_apart(run, waits):
    run.profiled(waits, "sites")
    source = (run.source / "tests/programs/unmodified/waits.c").read_text()
    line = source[: source.index("the awaited line")].count("\n") + 1
    sites = [site for site in analysis(run)["call_sites"] if site["call"] == "MPI_Barrier"]
    assert max(sites, key=lambda site: site["waiting"])["line"] in (f"waits.c:{line}", None)
    barrier = Saved(run.folder / "run.json")["MPI_Barrier"]
    assert sum(site["waiting"] for site in sites) <= barrier["mpi_wait_time"]["sum"] / 2 + 1e-6


def test_past_the_samples_size_there_is_an_estimate_with_an_error(run, waits):
    run.profiled(waits, "many")
    row = Saved(run.folder / "run.json")["MPI_Wait"]
    parts = row["mpi_wait_time"]["sum"] + row["mpi_transfer_time"]["sum"]
    assert parts == pytest.approx(row["time"]["sum"], rel=1e-3)
    assert row["mpi_wait_error"]["sum"] > 0
    matrix = run.flopwatch("view", "run.json", "-f", "matrix").stdout
    assert matrix == "from,to,messages,bytes\n0,1,40020,320160\n"


def test_clocks_that_differ_change_nothing_much(run, waits):
    own = [run.program("flopwatch"), "run", "-o", "run.json", "--", waits, "wait"]
    skewed = ["env", "SKEW=1000", f"LD_PRELOAD={run.preloading('skewed_clock')['LD_PRELOAD']}"]
    run.job(own, [*skewed, *own], env={"FLOPWATCH_CLOCK": "system"})
    row = Saved(run.folder / "run.json")["MPI_Wait"]
    assert row["mpi_wait_time"]["sum"] > 0
    assert row["mpi_wait_error"]["sum"] > 0
    assert analysis(run)["late_ranks"][0]["rank"] == 0


@pytest.mark.parametrize("seed", [1, 2])
def test_the_matrix_is_exact_over_derived_communicators(run, seed):
    program = run.compile("unmodified/random_traffic.c")
    expected = run.profiled(program, seed, ranks=4).stdout
    assert run.flopwatch("view", "run.json", "-f", "matrix").stdout == expected
    saved = Saved(run.folder / "run.json").whole
    rows = [[int(cell) for cell in line.split(",")] for line in expected.splitlines()[1:]]
    assert sum(saved["traffic"]["sizes"]) == sum(row[2] for row in rows)
    moved = saved["total"]["sent_bytes"]["sum"] + saved["total"]["one_sided_bytes"]["sum"]
    assert moved == sum(row[3] for row in rows)
    listed = {(each["name"], each["origin"], each["size"]) for each in saved["communicators"]}
    halves = "MPI_Comm_split 5 of MPI_COMM_WORLD"
    assert {("grid", "MPI_Cart_create 3 of MPI_COMM_WORLD", 4), (halves, halves, 2)} <= listed


def test_it_can_be_switched_off_and_log_sync_claims_no_barriers(run, waits):
    run.profiled(waits, "large", before=("-log_waits", "no", "-log_sync"))
    assert "mpi_wait" not in analysis(run)["account"]
    assert "added-barriers" not in ids(run, "run.json")
    assert (
        "barriers" not in run.flopwatch("view", "run.json", "-f", "text").stdout.split("Event ")[0]
    )
    assert "-log_waits" in run.flopwatch("view", "run.json", "-f", "matrix", status=2).stderr
