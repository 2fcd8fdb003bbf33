"""Each allocation and each file operation fails in turn, and the program still ends as it would.

Of the thousands of allocations, a spread is tried, unless FLOPWATCH_EVERY_FAILURE is set.
"""

import itertools
import os
import shutil

import pytest

REPORTS = "-log_view :stdout,:run.json,:run.html,:tree.xml:ascii_xml"
RECORDERS = "-log_view :/dev/null:tree -log_live live -log_timeline timeline -log_trace trace -log"


def fail_in_turn(run, play, step):
    """Returns how many points there were."""
    step = 1 if "FLOPWATCH_EVERY_FAILURE" in os.environ else step
    for point in itertools.count(0, step):
        shutil.rmtree(run.folder)
        run.folder.mkdir()
        result = play(point)
        assert result.returncode == 42, f"at point {point}: {result.stderr}"
        if "failed" not in run.files():
            return point


@pytest.mark.parametrize("for_good", [False, True])
@pytest.mark.parametrize("options", [REPORTS, RECORDERS], ids=["reports", "recorders"])
@pytest.mark.parametrize(("what", "step"), [("ALLOCATION", 13), ("FILE", 1)])
def test_alone(run, what, step, options, for_good):
    def play(point):
        failing = run.preloading("failing_calls") | {f"FAIL_{what}": str(point)}
        failing |= {"FAIL_FOR_GOOD": "1"} if for_good else {}
        return run(run.program("tour"), options=options, env=failing, status=None, timeout=30)

    assert fail_in_turn(run, play, step) > 10


@pytest.mark.parametrize("for_good", [False, True])
@pytest.mark.parametrize("rank", [0, 1])
def test_one_rank_of_a_job_runs_out_of_memory(run, rank, for_good):
    if not run.program("mpi_tour").exists() or run.mpi_family() != "mpich":
        pytest.skip("needs MPICH, since Open MPI takes too long to start")

    def play(point):
        failing = run.preloading("failing_calls") | {"FAIL_ONLY_FLOPWATCH": "1"}
        failing |= {"FAIL_ALLOCATION": point} | ({"FAIL_FOR_GOOD": 1} if for_good else {})
        ranks = [[run.program("mpi_tour")] for _ in range(2)]
        ranks[rank][:0] = ["env", *(f"{name}={value}" for name, value in failing.items())]
        options = "-log_view :run.txt -log_mpi_calls -log_timeline timeline"
        return run.job(*ranks, options=options, status=None, timeout=20)

    assert fail_in_turn(run, play, 41) > 10
