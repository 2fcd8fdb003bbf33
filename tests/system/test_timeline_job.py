"""The timelines of jobs of four ranks."""

import re
from collections import Counter, defaultdict

import pytest

from saved import Saved
from timelines import FORMATS, RECORD, Chrome, Otf2

# Whom tangled.c's ranks send to, in order: the rank that differs in these bits.
TANGLE = [1] * 4 + [2] * 6 + [3] * 4 + [1] * 4
ALL_ARROWS = sorted(
    (rank, rank ^ bits, 4 * (number + 100 * rank))
    for rank in range(4)
    for number, bits in enumerate(TANGLE, 1)
)
SKEWS = [3, 0, 7, 5]
DRIFTS = [0, 2e-3, -3e-3, 1e-3]


def job(run, *command, options="", skewed=False, **keywords):
    def skew(rank):
        settings = run.preloading("skewed_clock") | {"FLOPWATCH_CLOCK": "system"}
        settings |= {"SKEW": SKEWS[rank], "DRIFT": DRIFTS[rank]}
        settings["ASAN_OPTIONS"] += ":detect_leaks=0"
        return ["env", *(f"{name}={value}" for name, value in settings.items())]

    recorded = ["env", f"FLOPWATCH_OPTIONS={RECORD} {options}"]
    ranks = [[*recorded, *(skew(rank) if skewed else []), *command] for rank in range(4)]
    return run.job(*ranks, **keywords)


def routes(drawing):
    assert all(arrow.left <= arrow.arrived for arrow in drawing.arrows)
    return sorted(arrow[:3] for arrow in drawing.arrows)


@pytest.mark.parametrize("skewed", [False, True])
def test_the_solvers_timeline_equals_its_summary(run, skewed):
    options = "-log_mpi_calls -log_view :run.json"
    job(run, run.program("poisson"), "--n", 40, options=options, skewed=skewed)
    saved = Saved(run.folder / "run.json")
    expected = defaultdict(lambda: [0, 0])
    for (_, name), row in saved.events.items():
        columns = row["per_rank"]
        for rank, count, time in zip(
            columns["rank"], columns["count"], columns["time"], strict=True
        ):
            expected[rank, name][0] += count
            expected[rank, name][1] += 1e9 * time / (1 + skewed * DRIFTS[rank])

    chrome = Chrome(run)
    error = 1e9 * chrome.whole["otherData"]["clock_error_seconds"]
    assert (error > 0) == skewed
    for drawing in (chrome, Otf2(run)):
        lengths = defaultdict(list)
        for each in drawing.slices:
            lengths[each.rank, each.name].append(each.end - each.begin)
        stages = {stage["name"] for stage in saved.whole["stages"]}
        assert {key for key in lengths if key[1] not in stages} == set(expected)
        for key, (count, time) in expected.items():
            assert len(lengths[key]) == count
            # MPI_Init comes before the alignment, whose errors grow with the distance.
            if not (skewed and key[1].startswith("MPI_Init")):
                wanted = round(time, 3)  # without the noise of turning seconds into nanoseconds
                assert sum(lengths[key]) == pytest.approx(wanted, rel=5e-5, abs=count + 4 * error)
        assert len(routes(drawing)) == saved.whole["total"]["sends"]["sum"] > 0
    assert sorted(Otf2(run).arrows) == sorted(chrome.arrows)


@pytest.mark.parametrize(("skewed", "options"), [(False, ""), (True, ""), (True, "-log_per_rank")])
def test_every_send_meets_its_receive(run, skewed, options):
    job(run, run.program("tangled"), options=options, skewed=skewed)
    chrome = Chrome(run)
    # The skews are 2 s or more. Aligning leaves only an error like a round trip's time.
    assert (chrome.whole["otherData"]["clock_error_seconds"] > 1) == bool(options)
    assert routes(chrome) == routes(Otf2(run)) == ALL_ARROWS


def test_clocks_that_were_not_aligned_are_put_forward_by_their_skew(run):
    job(run, run.program("tangled"), options="-log_per_rank", skewed=True)
    chrome = Chrome(run)
    delay = chrome.whole["otherData"]["clock_error_seconds"]
    said = re.search(r"clocks were put forward by up to (\S+) s,", chrome.errors)[1]
    assert float(said) == float(f"{delay:.3g}")
    # A message's time on its way hides as much of the skew. Rank 2, whose clock is furthest ahead
    # and so never put forward, outlasts that time.
    lifetime = max(each.end - each.begin for each in chrome.slices if each.rank == 2)
    assert delay == pytest.approx(SKEWS[2] - SKEWS[1], abs=1e-9 * lifetime)


def test_a_receive_that_is_not_seen_to_complete_keeps_its_place(run):
    job(run, run.program("tangled"), "unseen")
    assert routes(Chrome(run)) == routes(Otf2(run)) == [(rank, rank ^ 1, 20) for rank in range(4)]


@pytest.fixture(scope="module")
def tangled(run_once):
    job(run_once, run_once.program("tangled"), options="-log_view :run.json")
    return run_once


def test_the_summary_stays_as_it_was(tangled):
    assert Saved(tangled.folder / "run.json").events == {}
    assert Chrome(tangled).errors == ""


def test_collectives(tangled):
    pattern = r"Operation: (\w+), .*Root: (\w+).*, Sent: (\d+), Received: (\d+)"
    assert Counter(re.findall(pattern, Otf2(tangled).text)) == {
        ("BARRIER", "NONE", "0", "0"): 16,
        ("BCAST", "SELF", "20", "0"): 1,
        ("BCAST", "THIS_GROUP", "0", "0"): 1,
        ("BCAST", "0", "0", "20"): 2,
        ("GATHER", "1", "12", "0"): 2,
        ("GATHER", "1", "12", "24"): 2,
    }


@FORMATS
def test_cuts_keep_both_ends_or_neither(tangled, drawn):
    whole = drawn(tangled)
    assert routes(drawn(tangled, "--ranks", "1,3")) == [
        a for a in ALL_ARROWS if a[0] % 2 == a[1] % 2 == 1
    ]

    times = sorted(arrow.arrived for arrow in whole.arrows)
    begin, end = times[10], times[-10]
    part = drawn(tangled, "--from", f"{begin}ns", "--to", f"{end}ns")
    assert sorted(part.arrows) == sorted(
        a for a in whole.arrows if begin <= a.left and a.arrived <= end
    )
    assert all(begin <= each.begin and each.end <= end for each in part.slices)

    shortest = sorted(each.end - each.begin for each in whole.slices)[-40]
    longest = drawn(tangled, "--shortest", f"{shortest}ns")
    assert {each for each in whole.slices if each.end - each.begin >= shortest} <= set(
        longest.slices
    )
    assert set(longest.arrows) < set(whole.arrows)


def test_some_ranks_and_stages(run):
    options = "-log_timeline_ranks 1,3 -log_timeline_stages Halves,Absent"
    result = job(run, run.program("tangled"), options=options)
    assert result.stderr.count("names 'Absent', but no such stage ran") == 1
    chrome = Chrome(run)
    assert "it has 2 of the job's 4 ranks" in chrome.errors
    assert (
        routes(chrome) == routes(Otf2(run)) == [a for a in ALL_ARROWS if a[:2] in ((1, 3), (3, 1))]
    )
    assert chrome.counts()["MPI_Isend"] == 12


def test_an_abort_writes_what_there_is(run):
    job(run, run.program("tangled"), "abort", status=None)
    chrome = Chrome(run, "--ranks", 2)
    assert "rank 2 called MPI_Abort" in chrome.errors
    assert chrome.counts()["MPI_Isend"] == len(TANGLE)


def test_only_rank_0_needs_the_option(run):
    program = run.program("tangled")
    run.job(["env", f"FLOPWATCH_OPTIONS={RECORD}", program], *3 * [[program]])
    assert routes(Chrome(run)) == ALL_ARROWS


def test_under_run(run):
    if run.sanitize:
        pytest.skip("the system's programs cannot take libraries with a sanitizer")
    run.profiled(run.compile("tangled.c"), ranks=4, before=RECORD.split())
    chrome = Chrome(run)
    assert routes(chrome) == ALL_ARROWS
    counts = Saved(run.folder / "run.json").sums("count")
    assert {name: chrome.counts()[name] for name in counts} == counts
