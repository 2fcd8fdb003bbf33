"""The `flopwatch` command."""

import contextlib
import gzip
import json
import os
import pty
import re
from pathlib import Path

import pytest

from analysis import findings, ids
from report import Report

SAMPLES = Path(__file__).parents[1] / "samples"
UNEVEN, BALANCED = SAMPLES / "uneven.json", SAMPLES / "balanced.json"
FORMATS = ["text", "tree", "findings", "analysis", "json", "csv", "python", "xml", "flamegraph"]


def names_in(overview):
    rows = overview.split("\n  Event ")[1].split("\n\n")[0].splitlines()[1:]
    caption = next(i for i, row in enumerate(rows) if "slowest rank's" in row)
    return [row.split()[0] for row in rows[:caption]]


def holds(whole, part):
    """Whether a JSON value has all that another has."""
    if isinstance(part, dict):
        return all(key in whole and holds(whole[key], value) for key, value in part.items())
    if isinstance(part, list) and part and isinstance(part[0], dict):
        return all(any(holds(each, item) for each in whole) for item in part)
    return whole == part


def test_a_profile_of_version_1_opens_whole(run):
    stored = json.loads((SAMPLES / "version1.json").read_text())
    again = json.loads(run.flopwatch("view", SAMPLES / "version1.json", "-f", "json").stdout)
    assert stored.pop("version") == 1
    for row in stored["stages"] + stored["events"] + stored["tree"]:  # zeros may be left out
        if "counters" in row:
            row["counters"] = {
                name: each
                for name, each in row["counters"].items()
                if any(each[part] != 0 for part in ("min", "mean", "max", "sum"))
            }
    assert holds(again, stored)
    drawn = Report(run.flopwatch("view", SAMPLES / "version1.json", "-f", "text").stdout)
    assert "Queue" in drawn.text


def test_reports_from_the_saved_profile_are_those_of_the_job(run):
    if not run.program("poisson").exists():
        pytest.skip("needs MPI")
    specs = ",".join(f":{name}:{name}" for name in FORMATS)
    run.job(*2 * [[run.program("poisson"), "--n", 40, "-log_view", f"saved.json,{specs}"]])
    for name in FORMATS:
        assert run.flopwatch("view", "saved.json", "--format", name).stdout == run.read(name)


def test_an_ending_means_the_same_to_a_job_and_to_view(run):
    files = {"r.csv": "csv", "r.XML": "xml", "r.py": "python", "r.folded": "flamegraph"}
    for _ in range(2):  # a bare name replaces only what is known for a report
        result = run(
            run.program("alone"), "plain", "-log_view", ",".join([*files, "r.json", "r.md"])
        )
        assert result.stderr == ""
    for file, name in files.items():
        run.flopwatch("view", "r.json", "-o", f"again-{file}")
        wanted = run.flopwatch("view", "r.json", "-f", name).stdout
        assert run.read(file) == run.read(f"again-{file}") == wanted
    assert run.read("r.md") == run.flopwatch("view", "r.json", "-f", "text").stdout
    run.flopwatch("view", "r.json", "-o", "r.txt")
    assert run.read("r.txt") == run.flopwatch("view", "r.json").stdout


def test_the_findings_name_the_planted_imbalance_and_only_that(run):
    [found] = findings(run, UNEVEN)
    place = [found[key] for key in ("id", "stage", "event", "function", "ranks")]
    assert place == ["uneven-work", "Solve", "CGSolve", None, [1]]
    assert "'CGSolve' in stage 'Solve'" in found["what"]
    assert "rank 1 does 2.0" in found["what"]
    shown = " ".join(run.flopwatch("view", UNEVEN, "-f", "findings").stdout.split())
    assert f"1. {found['what']}" in shown
    assert ids(run, BALANCED) == []
    assert "nothing stands out" in run.flopwatch("view", BALANCED).stdout


@pytest.mark.parametrize(
    ("options", "names"),
    [
        ("--sort time --top 2", ["CGSolve", "VecDot", "and"]),
        ("--sort name --stage chec", ["VecAXPY", "VecDot"]),
        ("--sort count --event vec*Y --stage Solve", ["VecAXPY"]),
        ("--sort messages --event halo", ["HaloExchange"]),
    ],
)
def test_sorting_and_filtering(run, options, names):
    assert names_in(run.flopwatch("view", UNEVEN, *options.split()).stdout) == names


def test_one_rank(run):
    report = Report(run.flopwatch("view", UNEVEN, "--rank", 0, "-f", "text").stdout)
    assert (report.ranks, report["Solve", "MatMult"].flops) == (1, 2e8)
    assert "only rank 0 of a job of 2" in report.text


def test_gzip_standard_input_and_what_jq_makes(run):
    wanted = run.flopwatch("view", UNEVEN).stdout
    (run.folder / "odd.name").write_bytes(gzip.compress(UNEVEN.read_bytes()))
    assert run.flopwatch("view", "odd.name").stdout == wanted
    command = run.program("flopwatch")
    for source in (
        "cat odd.name",
        f"jq -c . {UNEVEN}",
        f"jq -S . {UNEVEN}",
        f"echo job; jq . {UNEVEN}",
    ):
        assert run("sh", "-c", f"({source}) | {command} view -").stdout == wanted
    query = '.events[] | select(.name == "MatMult") | .count.max'
    assert run("jq", query, UNEVEN).stdout == "752\n"


def test_a_log_is_saved_as_a_profile_by_the_outputs_name(run):
    run.flopwatch("view", SAMPLES / "uneven.txt", "-o", "run.json")
    assert (
        run.flopwatch("view", "run.json").stdout
        == run.flopwatch("view", SAMPLES / "uneven.txt").stdout
    )


def test_the_gate_sets_the_exit_status(run):
    assert "Passed" in run.flopwatch("diff", UNEVEN, UNEVEN, "--fail-over", "0%").stdout
    gate = ["--fail-over", "5%", "-f", "json"]
    assert not json.loads(run.flopwatch("diff", BALANCED, UNEVEN, *gate, status=1).stdout)["passed"]
    sides = "--old", BALANCED, BALANCED, "--new", BALANCED, UNEVEN, BALANCED
    run.flopwatch("diff", *sides, *gate, status=3)
    run.flopwatch("diff", BALANCED, UNEVEN, "--fail-over", "0", "--metric", "count,messages")
    run.flopwatch("diff", BALANCED, UNEVEN, "-o", "diff.md")
    assert run.read("diff.md").startswith("**The run went")


@pytest.mark.parametrize("other", ["uneven.txt", "uneven.csv"])
def test_the_same_run_in_another_kind_of_file_passes_an_exact_gate(run, other):
    gate = ["--fail-over", "0%", "--metric", "time,count,flops,messages,bytes,reductions"]
    run.flopwatch("diff", UNEVEN, SAMPLES / other, *gate)
    run.flopwatch("diff", SAMPLES / other, UNEVEN, *gate)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("view missing", "missing: No such file"),
        ("view .", ".: it is a folder"),
        ("view huge", "huge: it is larger than the limit of 5 GiB"),
        ("view cut.gz", "cut.gz: its gzip data is cut off"),
        ("view cut.txt", "cut.txt:55: the summary is cut off inside its event table"),
        ("view run.txt -f csv", "run.txt: this needs each rank's own figures"),
        ("view run.txt -f tree", "run.txt: it has no call tree"),
        ("view run.txt -f pdf", "'pdf' is not one of text, tree"),
        ("view run.txt -f text --top 3", "cannot be used with --format text"),
        ("view run.txt -f html --event Vec", "cannot be used with --format html"),
        ("view run.txt -f analysis --rank 0", "cannot be used with --format analysis"),
        ("view run.txt --event nothing", "no event matches 'nothing'"),
        ("view run.txt --sort size", "--sort takes one of self, time,"),
        ("view run.txt --top 0", "--top takes a whole number from 1 up"),
        ("view run.txt -o run.txt", "would be lost"),
        ("view run.txt -o no/folder", "cannot write to 'no/folder'"),
        (f"view {UNEVEN} --rank 2", "there is no rank 2; the ranks are 0 to 1"),
        ("diff run.txt", "diff takes OLD NEW"),
        ("diff run.txt run.txt --fail-over 0.05", "a percentage such as 5%"),
        ("diff run.txt cut.txt --keep-going --fail-over 5%", "[incomplete]"),
        (f"diff run.txt {SAMPLES}/uneven.xml", "compared only with each other"),
        ("scale run.txt run.txt", "the same number of ranks"),
        ("look run.txt", "--help"),
    ],
)
def test_bad_usage_and_input_exit_with_2_and_the_cause(run, arguments, words):
    text = (SAMPLES / "uneven.txt").read_text()
    (run.folder / "run.txt").write_text(text)
    (run.folder / "cut.txt").write_text(text[: text.index("\nVecDot") + 30])
    (run.folder / "cut.gz").write_bytes(gzip.compress(text.encode())[:-20])
    (run.folder / "huge").touch()
    os.truncate(run.folder / "huge", (5 << 30) + 1)
    result = run.flopwatch(*arguments.split(), status=2)
    assert words in result.stderr
    assert (result.stdout, run.read("run.txt")) == ("", text)


@pytest.mark.parametrize(("env", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_colour_is_only_for_a_terminal_that_wants_it(run, env, coloured):
    ours, theirs = pty.openpty()
    run.flopwatch("view", UNEVEN, stdout=theirs, env={"TERM": "xterm", "NO_COLOR": ""} | env)
    os.close(theirs)
    shown = b""
    with contextlib.suppress(OSError), open(ours, "rb", buffering=0) as screen:
        while more := screen.read(4096):
            shown += more
    assert (b"CGSolve" in shown, b"\x1b[" in shown) == (True, coloured)
    assert "\x1b" not in run.flopwatch("view", UNEVEN).stdout


def test_help_and_version(run):
    for command in ([], ["view"], ["diff"], ["scale"], ["history"]):
        assert "Examples:" in run.flopwatch(*command, "--help").stdout
    assert run.flopwatch("--version").stdout.startswith("flopwatch 0.")


def test_stored_live_snapshots_open_whole(run):
    again = json.loads(run.flopwatch("view", SAMPLES / "live1", "-f", "json").stdout)
    stored = [json.loads(path.read_text()) for path in sorted(SAMPLES.glob("live1/*"))]
    assert again["live"] == [snapshot["live"][0] for snapshot in stored]
    assert again["total"]["per_rank"]["time"] == [
        snapshot["total"]["time"]["sum"] for snapshot in stored
    ]
    [found] = findings(run, SAMPLES / "live1")
    assert found["id"] == "deadlock"
    peers = "MPI_Recv (0 from rank 1, tag 7; 1 from any rank, tag 7; 2 from rank 1, tag 7)"
    assert peers in found["evidence"]


@pytest.mark.parametrize(
    ("sample", "landmark", "filler"),
    [("uneven.json", '"events": [', "0,"), ("uneven.xml", "</timertree>", "<a/>")],
)
def test_a_lack_of_memory_is_not_blamed_on_the_file(run, sample, landmark, filler):
    if run.sanitize:
        pytest.skip("a sanitizer needs more address space")
    text = (SAMPLES / sample).read_text()
    (run.folder / "large").write_text(text.replace(landmark, landmark + 8_000_000 * filler, 1))
    capped = "prlimit", f"--as={256 << 20}", run.program("flopwatch")
    result = run(*capped, "view", "large", status=2)
    assert result.stderr == "flopwatch: large: there is not enough memory to read it\n"


def test_a_report_is_not_written_plain_under_the_name_of_a_compressed_file(run):
    run(run.program("alone"), "plain", "-log_view", "r.json")
    result = run.flopwatch("view", "r.json", "-o", "again.json.gz", status=2)
    assert "not compressed" in result.stderr
    assert run.files() == ["r.json"]


def sample_text(run, name="uneven.txt"):
    return (run.source / "tests/samples" / name).read_text()


def events_read(run, name, *options):
    saved = json.loads(run.flopwatch("view", name, "-f", "json", *options).stdout)
    return [(row["name"], row["time"]["max"]) for row in saved["events"]]


def test_a_log_is_read_from_a_notebooks_cell(run):
    (run.folder / "log").write_text(sample_text(run))
    lines = sample_text(run).splitlines(keepends=True)
    outputs = [{"text": lines[:20]}, {"text": "".join(lines[20:])}]
    cells = [{"source": "# Results"}, {"source": ["!./app"], "outputs": outputs}]
    (run.folder / "a.ipynb").write_text(json.dumps({"cells": cells, "nbformat": 4}, indent=1))
    assert events_read(run, "a.ipynb") == events_read(run, "log")


def test_bare_rows_are_read_with_the_options_that_the_message_names(run):
    rows = [line for line in sample_text(run).splitlines() if line.startswith("MatMult ")][:1]
    (run.folder / "rows").write_text("\n".join(["```", *rows, "```", ""]))
    refusal = run.flopwatch("view", "rows", status=2).stderr
    assert "--assume-ranks" in refusal
    assert "--keep-going" in refusal
    read = events_read(run, "rows", "--assume-ranks", 2, "--keep-going")
    assert read == [("MatMult", float(rows[0].split()[3]))]


def test_the_runs_time_follows_from_the_stages_shares(run):
    text = sample_text(run)
    (run.folder / "log").write_text(text[text.index("Summary of Stages") :])
    result = run.flopwatch("view", "log", "--assume-ranks", 2, "-f", "analysis")
    whole = float(re.search(r"Time \(sec\): +\S+ +\S+ +(\S+)", text)[1])
    assert json.loads(result.stdout)["seconds"] == pytest.approx(whole, rel=0.002)


def test_petscs_warning_in_its_table_draws_no_complaint(run):
    warning = "Warning -- total time of event greater than time of entire stage -- something\n"
    (run.folder / "log").write_text(sample_text(run).replace("MatMult ", warning + "MatMult ", 1))
    assert run.flopwatch("view", "log").stderr == ""


def test_an_indented_name_matches_the_logs(run):
    indented = sample_text(run, "uneven.json").replace('"MatMult"', '"  MatMult"')
    (run.folder / "own.json").write_text(indented)
    (run.folder / "log").write_text(sample_text(run))
    rows = json.loads(run.flopwatch("diff", "log", "own.json", "-f", "json").stdout)["rows"]
    assert [(row.get("event") or "").strip() for row in rows].count("MatMult") == 1


def test_the_overview_is_by_own_time_where_that_is_known(run):
    def first_event(*words):
        return re.search(r"Event .*\n +(\w+)", run.flopwatch("view", *words).stdout)[1]

    profile, log = (run.source / f"tests/samples/uneven.{kind}" for kind in ("json", "txt"))
    assert first_event(profile, "--sort", "time") == first_event(log) == "CGSolve"
    assert first_event(profile) == first_event(profile, "--sort", "self") != "CGSolve"
    assert "no call tree" in run.flopwatch("view", log, "--sort", "self", status=2).stderr


def test_the_tree_is_cut_by_depth_and_by_children(run):
    view = "view", run.source / "tests/samples/uneven.json", "-f", "tree"
    shallow = run.flopwatch(*view, "--depth", 2).stdout
    assert "CGSolve" in shallow
    assert "MatMult" not in shallow
    narrow = run.flopwatch(*view, "--top", 1).stdout
    assert "other (2 more)" in narrow
    assert "Setup" not in narrow
    assert "--format tree" in run.flopwatch(*view[:2], "--depth", 2, status=2).stderr
