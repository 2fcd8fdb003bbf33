"""-log_overhead on a real clock. The budget is too small for any machine to meet."""

import pytest

from saved import Saved

CALLS = 400_000
BUDGET = "-log_overhead 0.001%"


def entry_with(run, options):
    run(run.program("tiny_events"), options=f"-log_view :run.json {options}")
    return Saved(run.folder / "run.json")["Entry"]


def test_counts_and_flops_stay_exact_beside_snapshots(run):
    entry = entry_with(run, f"{BUDGET} -log_live live -log_live_interval 0.001")
    assert (entry["count"]["sum"], entry["flops"]["sum"]) == (CALLS, 2 * CALLS)
    assert 0 < entry["timed_calls"]["sum"] < CALLS / 10
    assert entry["time_error"]["max"] > 0
    profile = Saved(run.folder / "run.json")
    assert profile["Row"]["timed_calls"]["sum"] == 40
    assert entry["time"]["max"] <= profile["Row"]["time"]["max"]


def test_each_report_for_people_marks_an_estimate(run):
    entry_with(run, BUDGET)
    for kind, words in (
        ("overview", "With ~, only some calls were timed"),
        ("overview", "Most of that went to 'Entry'"),
        ("text", "Estimated time of 'Entry'"),
        ("tree", "A time with an error is an estimate"),
        ("html", "Estimated times"),
    ):
        assert words in " ".join(run.flopwatch("view", "run.json", "-f", kind).stdout.split())


def test_a_linked_program_has_every_call_timed_unless_it_asks(run):
    assert "timed_calls" not in entry_with(run, "")


def test_a_timeline_gets_every_call(run):
    assert entry_with(run, f"{BUDGET} -log_timeline timeline")["timed_calls"]["sum"] == CALLS


@pytest.mark.parametrize("percent", ["-1", "101", "some", "nan"])
def test_a_bad_budget_is_named(run, percent):
    result = run(run.program("tiny_events"), options=f"-log_overhead {percent} -log_view")
    assert "-log_overhead" in result.stderr
    assert "Estimated time of" not in result.stdout
