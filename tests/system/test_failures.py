"""Each allocation and each file operation fails in turn, and the program still ends as it would.

Of the thousands of allocations, a spread is tried, unless FLOPWATCH_EVERY_FAILURE is set.
"""

import itertools
import json
import os
import shutil

import pytest

from report import Report

REPORTS = "-log_view :stdout,:run.json,:run.html,:tree.xml:ascii_xml"
RECORDERS = "-log_view :/dev/null:tree -log_live live -log_timeline timeline -log_trace trace -log"


def fail_in_turn(run, play, step):
    """Returns how many points were tried."""
    step = 1 if "FLOPWATCH_EVERY_FAILURE" in os.environ else step
    for point in itertools.count(0, step):
        shutil.rmtree(run.folder)
        run.folder.mkdir()
        result = play(point)
        assert result.returncode == 42, f"at point {point}: {result.stderr}"
        if "failed" not in run.files():
            return point // step


@pytest.mark.without_mpi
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


@pytest.mark.without_mpi
def test_a_profile_is_right_or_says_that_a_call_failed(run):
    def saved_figures(env):
        result = run(run.program("tour"), options="-log_view :run.json", env=env, status=None)
        if "run.json" not in run.files():
            return result, None
        profile = json.loads(run.read("run.json"))
        if any(misuse.get("id") == "failed-call" for misuse in profile["misuses"]):
            return result, "marked"
        rows = profile["events"] + profile["tree"]
        return result, [(row.get("name"), row["count"]["sum"], row["flops"]["sum"]) for row in rows]

    outcomes = []

    def play(point):
        failing = run.preloading("failing_calls") | {"FAIL_ONLY_FLOPWATCH": "1"}
        result, figures = saved_figures(failing | {"FAIL_ALLOCATION": str(point)})
        assert figures in (right, "marked") or (figures is None and result.stderr), point
        outcomes.append(figures)
        return result

    right = saved_figures({})[1]
    fail_in_turn(run, play, 3)
    assert "marked" in outcomes


@pytest.mark.parametrize(("starved", "covered"), [(0, 1), (2, 3)], ids=["root", "inner"])
def test_a_rank_with_no_room_for_a_profile_refuses_it(run, starved, covered):
    if not run.program("ranks").exists():
        pytest.skip("needs MPI")
    failing = run.preloading("failing_calls") | {"FAIL_ONLY_FLOPWATCH": 1, "FAIL_FOR_GOOD": 1}
    failing |= {"FAIL_ALLOCATION": 0, "FAIL_FROM_SIZE": 300_000}
    ranks = [[run.program("ranks"), "local_work"] for _ in range(starved + 1)]
    ranks[starved][:0] = ["env", *(f"{name}={value}" for name, value in failing.items())]
    result = run.job(*ranks, [run.program("ranks"), "many_events"], options="-log_view")
    assert "some ranks are left out of the report: out of memory" in result.stderr
    assert "This report covers only" in result.stdout
    assert Report(result.stdout).ranks == covered
