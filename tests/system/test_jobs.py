"""`flopwatch jobs`, on stored profiles."""

import csv
import gzip
import io
import json
import os
import shutil

import pytest

from docs import SOURCE

SAMPLES = SOURCE / "tests/samples"


def stored(name):
    return json.loads(gzip.decompress((SAMPLES / f"clinic/{name}.json.gz").read_bytes()))


@pytest.fixture
def spool(run):
    folder = run.folder / "spool"
    (folder / "ada").mkdir(parents=True)
    for name in ("uneven_cells", "stencil", "too_many_threads"):
        (folder / f"ada/{name}.json").write_text(json.dumps(stored(name)))
    shutil.copy(SAMPLES / "clinic/repeated_set_up.json.gz", folder)
    return folder


def report_of(run, *words):
    return json.loads(run.flopwatch("jobs", "spool", "-f", "json", *words).stdout)


def test_each_row_agrees_with_the_analysis_of_its_profile(run, spool):
    rows = report_of(run)["jobs"]
    assert [row["program"] for row in rows] == [
        "repeated_set_up",
        "too_many_threads",
        "uneven_cells",
        "stencil",
    ]
    assert [row["cores"] for row in rows] == [2, 2, 2, 2]
    for row in rows:
        analysis = json.loads(run.flopwatch("view", row["run"], "-f", "analysis").stdout)
        findings = analysis["findings"]
        assert row["finding"] == (findings[0]["id"] if findings else "")
        assert row["core_hours"] == pytest.approx(2 * analysis["seconds"] / 3600, 1e-4)
        at_stake = 2 * sum(each["seconds"] or 0 for each in findings) / 3600
        assert row["core_hours_at_stake"] == pytest.approx(at_stake, 1e-4)
        ratios = analysis["efficiency"]
        assert row["efficiency"] == pytest.approx(ratios.get("hybrid", ratios["parallel"]), 1e-4)


def test_totals_add_up_and_a_copy_counts_once(run, spool):
    shutil.copy(spool / "ada/uneven_cells.json", spool / "copy.json")
    again = stored("uneven_cells")
    again["run"]["job"] = "another"
    (spool / "again.json").write_text(json.dumps(again))
    report = report_of(run)
    assert report["total"]["jobs"] == 5
    assert {each["program"]: each["jobs"] for each in report["by_program"]}["uneven_cells"] == 2
    assert {each["finding"]: each["jobs"] for each in report["by_cause"]}["uneven-work"] == 2
    for part in ("jobs", "by_program", "by_cause"):
        stakes = [each["core_hours_at_stake"] for each in report[part]]
        assert sum(stakes) == pytest.approx(report["total"]["core_hours_at_stake"])
        assert stakes == sorted(stakes, reverse=True)


def test_a_damaged_file_is_named_and_passed_over(run, spool):
    (spool / "cut.json").write_text(json.dumps(stored("stencil"))[:2000])
    (spool / "empty.json").touch()
    (spool / "notes.txt").write_text("no profile")
    (spool / "loop").symlink_to(spool)
    os.mkfifo(spool / "pipe.json")
    result = run.flopwatch("jobs", "spool")
    assert result.stdout.startswith("4 jobs took")
    assert [line.split(":")[1] for line in result.stderr.splitlines()] == [
        " spool/cut.json",
        " spool/empty.json",
    ]
    assert [each["run"] for each in report_of(run)["passed_over"]] == [
        "spool/cut.json",
        "spool/empty.json",
    ]


def test_a_jobs_snapshots_are_one_row(run, spool):
    shutil.copytree(SAMPLES / "live1", spool / "died.json.ranks")
    (row,) = [row for row in report_of(run)["jobs"] if row["run"] == "spool/died.json.ranks"]
    assert row["ranks"] == 3


def test_a_folder_of_logs(run):
    (run.folder / "spool").mkdir()
    shutil.copy(SAMPLES / "uneven.txt", run.folder / "spool/slurm-1.out")
    assert [row["program"] for row in report_of(run)["jobs"]] == ["poisson"]


def test_a_programs_name_stays_text(run):
    profile = stored("stencil")
    profile["run"]["program"] = "=1|<b>*x*\x1b"
    (run.folder / "spool").mkdir()
    (run.folder / "spool/a.json").write_text(json.dumps(profile))
    text = {
        kind: run.flopwatch("jobs", "spool", "-f", kind).stdout
        for kind in ("text", "markdown", "csv", "html")
    }
    assert next(csv.DictReader(io.StringIO(text["csv"])))["program"].startswith("'=1|")
    assert "1\\|" in text["markdown"]
    assert "<b>*x" not in text["markdown"] + text["html"]
    assert "\x1b" not in text["text"] + text["markdown"]


@pytest.mark.parametrize(("folder", "cause"), [("missing", "not a folder"), (".", "no profile")])
def test_bad_input_names_the_cause(run, folder, cause):
    assert cause in run.flopwatch("jobs", folder, status=2).stderr
