"""-log_live in a job of three ranks that hangs or dies."""

import os
import re
import signal
from contextlib import contextmanager

import pytest

from analysis import findings, ids
from live import OFTEN, calls_saved, merged, states, top, wait_until

HANG = (
    r"Rank 1 has been in Solve > ReadMesh for .* s\. "
    r"2 ranks \(0, 2\) have been in Solve > Norm > MPI_Allreduce for"
)


@contextmanager
def doomed_job(run, scenario, options=OFTEN):
    command = run.mpiexec, "-n", 3, run.program("doomed"), scenario
    with run.start(*command, options=options, env=run.without_leak_check) as job:
        yield job


def wait_until_stuck(run):
    stuck = (
        r"Rank 1 [a-z ]+ Solve > ReadMesh.* 2 ranks \(0, 2\) [a-z ]+ Solve > Norm > MPI_Allreduce"
    )
    wait_until(lambda: re.search(stuck, top(run)) and len(states(run)) == 3)
    wait_until(lambda: calls_saved(run, "ReadMesh") + calls_saved(run, "Norm") >= 3)


def check_counts(run):
    profile, warnings = merged(run)
    for name, counts in (("Work", [100] * 3), ("ReadMesh", [1]), ("Norm", [1, 1])):
        assert profile["Solve", name]["per_rank"]["count"] == counts
    assert "The run did not finish" in warnings
    return " ".join(run.flopwatch("view", "live").stdout.split())


def test_a_hang_is_shown_with_the_guilty_rank_while_the_job_runs(run):
    with doomed_job(run, "hang") as job:
        wait_until(lambda: re.search(HANG, top(run)))
        assert "events/s" in top(run)
        wait_until(
            lambda: any(
                each["id"] == "hang" and "rank 1, in Solve > ReadMesh" in each["what"]
                for each in findings(run, "live")
            )
        )
        norm = merged(run)[0]["Solve", "Norm"]
        assert norm["mpi_time"]["min"] >= 1
        assert (
            "[unfinished]"
            in run.flopwatch("diff", "live", "live", "--fail-over", "5%", status=2).stderr
        )
        assert "The run has not finished" in run.flopwatch("diff", "live", "live").stderr
        (run.folder / "go").touch()
        assert job.wait(60) == 0
    assert "The run has finished" in top(run)
    assert merged(run)[1] == ""


def test_a_deadlock_is_shown_with_peers_and_tags(run):
    with doomed_job(run, "deadlock"):
        wait_until(lambda: "3 ranks (0-2) have been in Solve > MPI_Recv" in top(run))
        wait_until(lambda: "deadlock" in ids(run, "live"))
        calls = [state["threads"][0]["mpi"] for state in states(run)]
    assert [(call["function"], call["peer"], call["tag"]) for call in calls] == [
        ("MPI_Recv", peer, 7) for peer in (1, None, 1)
    ]


@pytest.mark.parametrize(
    ("sent", "words"),
    [
        (signal.SIGKILL, "Rank 1 ended without a final snapshot, and was last seen"),
        (signal.SIGTERM, "Rank 1 ended by SIGTERM"),
    ],
)
def test_a_job_that_is_killed(run, sent, words):
    with doomed_job(run, "hang") as job:
        wait_until_stuck(run)
        os.kill(states(run)[1]["process"], sent)
        assert job.wait(60) != 0
    wait_until(lambda: "did not finish" in top(run))
    assert f"{words} in Solve > ReadMesh" in check_counts(run)


@pytest.mark.parametrize(
    ("scenario", "words"),
    [
        ("fault", "ended by SIGSEGV"),
        ("abort", "called MPI_Abort with code 42"),
        ("exit", "exited before MPI_Finalize"),
    ],
)
def test_a_job_that_fails(run, scenario, words):
    if run.sanitize and scenario == "fault":
        pytest.skip("a sanitizer ends the program first")
    with doomed_job(run, scenario) as job:
        wait_until_stuck(run)
        (run.folder / "go").touch()
        status = job.wait(60)
    assert status == 42 if scenario == "abort" else status != 0
    wait_until(lambda: "did not finish" in top(run))
    assert f"The run did not finish: rank 1 {words} in Solve > ReadMesh" in check_counts(run)


def test_ranks_that_do_not_communicate_still_share_a_job(run):
    (run.folder / "go").touch()
    for _ in range(2):
        with doomed_job(run, "hang", "-log_live live -log_per_rank") as job:
            assert job.wait(60) == 0
    assert len(states(run)) == 6
    assert merged(run)[0].ranks == 3


def test_an_unmodified_job(run):
    if run.sanitize:
        pytest.skip("run cannot preload a library with a sanitizer")
    command = run.program("flopwatch"), "run", *OFTEN.split(), "--", run.compile("doomed.c")
    with run.start(run.mpiexec, "-n", 3, *command, "abort") as job:
        wait_until(lambda: re.search(r"2 ranks \(0, 2\) [a-z ]+ MPI_Allreduce", top(run)))
        wait_until(lambda: calls_saved(run, "MPI_Allreduce") >= 2)
        (run.folder / "go").touch()
        assert job.wait(60) == 42
    assert "Rank 1 called MPI_Abort with code 42 in Main Stage" in top(run)
    assert merged(run)[0].sums("count") == {"MPI_Barrier": 3, "MPI_Allreduce": 2}
