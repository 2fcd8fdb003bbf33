"""The timeline of one process, and the command that converts it."""

import gzip
import json
import re
import signal
from pathlib import Path

import pytest

from live import wait_until
from timelines import FORMATS, RECORD, Chrome


def record(run, scenario, options="", **keywords):
    return run(run.program("timed"), scenario, options=f"{RECORD} {options}", **keywords)


def only_file(run):
    (path,) = run.folder.glob("tl/*")
    return path


def convert(run, *options, **keywords):
    return run.flopwatch("timeline", "tl", *options, **keywords)


def calls_of_work(run):
    result = convert(run)
    return result.stdout.count('"name":"Work"'), result.stderr


def test_threads_have_tracks(run):
    assert record(run, "threads").stderr == ""
    chrome = Chrome(run)
    assert chrome.errors == ""
    odd = '"Odd"\n\U0010feff'
    assert chrome.counts() == {"Work": 210_000, odd: 1, "Solve": 1, "Main Stage": 1}
    assert "main thread" not in {each.track for each in chrome.slices if each.name == "Work"}


@FORMATS
def test_overlapping_calls_keep_their_times(run, drawn):
    record(run, "overlap")
    slices = {each.name: each for each in drawn(run).slices}
    first, second, inside = slices["First"], slices["Second"], slices["Inside"]
    assert first.begin < second.begin < first.end < inside.begin < inside.end < second.end
    assert [first.track, second.track] == ["main thread, overlapping", "main thread"]


def test_the_flop_rate_adds_up_to_the_flops(run):
    record(run, "overlap")
    rates = [(e["ns"], e["args"]["flop/s"]) for e in Chrome(run).events["C"]]
    steps = zip(rates, rates[1:], strict=False)  # noqa: RUF007
    assert sum(rate * (end - begin) for (begin, rate), (end, _) in steps) == pytest.approx(1e15)


@pytest.mark.parametrize(
    ("scenario", "names"),
    [
        ("switches", {"Shown"}),
        ("forks", {"Parent"}),
        ("take_descriptors", {"Before", "After"}),
        ("two_logs", {"Second"}),
    ],
)
def test_what_a_program_may_do(run, scenario, names):
    assert record(run, scenario, env=run.without_leak_check).stderr == ""
    assert set(Chrome(run).counts()) - {"Main Stage"} == names
    if scenario == "take_descriptors":
        assert run.read("own.txt") == ""
    if scenario == "two_logs":
        assert "holds 2 jobs" in Chrome(run).errors
        assert "First" in Chrome(run, "--log", 1).counts()


def test_its_threads_keep_no_process_alive(run):
    if run.sanitize:
        pytest.skip("a sanitizer has threads of its own")
    record(run, "main_thread_exits", "-log_live live")
    assert Chrome(run).counts()["Work"] == 1


def test_a_killed_program_shows_where_it_was(run):
    with run.start(run.program("timed"), "hangs", options=RECORD) as process:
        wait_until(lambda: "Stuck" in convert(run, status=None).stdout)
        process.kill()
        assert process.wait() == -signal.SIGKILL
    chrome = Chrome(run)
    assert chrome.counts() == {"Work": 1000, "Stuck": 1, "Main Stage": 1}
    assert [e["name"] for e in chrome.events["X"] if "ended" in e.get("args", {})] == ["Stuck"]
    assert "the timeline of rank 0 is cut off" in chrome.errors


def test_the_limit_says_what_was_dropped(run):
    result = record(run, "some", "-log_timeline_limit 50k -log_view ::text,:found.json:analysis")
    kept, errors = calls_of_work(run)
    assert 40_000 < only_file(run).stat().st_size <= 50_000
    assert f"limit of 50 kB a rank, and dropped {100_000 - kept:,} calls" in result.stderr
    assert f"stopped early, and dropped {100_000 - kept} calls" in result.stdout
    found = {each["id"]: each for each in json.loads(run.read("found.json"))["findings"]}
    assert "-log_timeline_limit" in found["timeline-stopped"]["advice"]
    assert "rank 0 reached -log_timeline_limit" in errors


def test_a_slow_disk_makes_the_program_wait_and_loses_nothing(run):
    stalled = run.folder / "stalled"
    stalled.touch()
    options, env = f"{RECORD} -log_view", run.preloading("failing_disk")
    with run.start(run.program("timed"), "many", options=options, env=env) as process:
        state = Path(f"/proc/{process.pid}/status")
        wait_until(lambda: run.folder.joinpath("asked").exists() and "\tS (" in state.read_text())
        stalled.unlink()
        output, _ = process.communicate()
    assert re.search(r"Waiting for the timeline to be written: \S+ s on rank 0", output)
    text = convert(run).stdout
    assert text.count('"name":"Work"') == 1_000_000
    assert "main thread, waiting for the disk" in text


@pytest.mark.parametrize(
    ("scenario", "obstacle", "why"),
    [
        ("many", "full", "the disk is full"),
        ("many", "tl", "Not a dir"),
        ("small_disk", "", "large"),
    ],
)
def test_a_disk_that_fails_gets_one_warning(run, scenario, obstacle, why):
    (run.folder / obstacle).touch()
    result = record(run, scenario, "-log_view ::csv", env=run.preloading("failing_disk"))
    assert re.fullmatch(f"flopwatch: cannot write the timeline in .*{why}.*\n", result.stderr)
    assert "done" in result.stdout
    assert "Work,0,1000000," in result.stdout
    if scenario == "small_disk":
        assert calls_of_work(run)[0] > 10_000


def test_damage_leaves_what_comes_before(run):
    record(run, "some")
    path = only_file(run)
    whole = path.read_bytes()
    late = len(whole) - 1000
    for damaged, message in (
        (whole[:late], "is cut off"),
        (
            whole[:late] + bytes([whole[late] ^ 1]) + whole[late + 1 :],
            "does not match its checksum",
        ),
    ):
        path.write_bytes(damaged)
        kept, errors = calls_of_work(run)
        assert 30_000 < kept < 100_000
        assert message in errors
    for damaged, message in (
        (b"", "ends before its first chunk"),
        (b"something else", "it is not a timeline"),
        (whole.replace(b"timeline 1", b"timeline 2"), "needs a later flopwatch"),
    ):
        path.write_bytes(damaged)
        assert message in convert(run, "-o", "out.json", status=2).stderr
    assert run.files() == ["tl"]


@pytest.mark.parametrize(
    ("options", "why"),
    [
        ("-log_timeline_stages Solve", "need -log_timeline DIR"),
        (f"{RECORD} -log_timeline_ranks 1-3", "names none of the job's ranks"),
    ],
)
def test_options_that_record_nothing_are_explained(run, options, why):
    assert why in run(run.program("timed"), "overlap", options=options).stderr


def test_gzip(run):
    record(run, "overlap")
    convert(run, "-o", "out.json.gz")
    unzipped = gzip.decompress((run.folder / "out.json.gz").read_bytes())
    assert json.loads(unzipped) == json.loads(convert(run).stdout)


def test_bad_requests_are_explained(run):
    record(run, "overlap")
    (run.folder / "old/traces").mkdir(parents=True)
    for options, message in (
        (["--from", "soon"], "--from takes seconds"),
        (["--from", "2", "--to", "1s"], "--to must be later"),
        (["--from", "1h"], "nothing is left from 3600 s on"),
        (["--ranks", "3-1"], "--ranks takes ranks such as"),
        (["--ranks", "5"], "none of those ranks"),
        (["--log", "2"], "there is no job 2"),
        (["-f", "paraver"], "takes one of chrome, otf2"),
        (["-f", "otf2"], "OTF2"),
        (["-f", "otf2", "-o", "old"], "is in the way|without OTF2"),
        (["-o", "absent/out.json"], "cannot write to 'absent/out.json'"),
        (["-o", "out.otf2"], "give --format otf2"),
        (["-o", "/dev/full"], "No space left"),
        (["-o", only_file(run)], "give the output another ending"),
    ):
        assert re.search(message, convert(run, *options, status=2).stderr)
    assert "'flopwatch timeline' converts" in run.flopwatch("view", "tl", status=2).stderr
    assert "no files of -log_timeline" in run.flopwatch("timeline", "old", status=2).stderr
    assert "No such file" in run.flopwatch("timeline", "absent", status=2).stderr


@FORMATS
def test_version_1_still_opens(run, drawn):
    sample = drawn(run, folder=run.source / "tests/samples/timeline1")
    assert sample.counts()["MPI_Isend"] == len(sample.arrows) == 72
    assert sample.counts()["Halves"] == 4
