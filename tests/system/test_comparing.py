"""diff, scale and history as a team uses them. Times come from edited samples, not from a clock."""

import csv
import io
import json
import os
import re
import textwrap

import pytest

from docs import SOURCE, blocks

PAGE = (SOURCE / "docs/comparing.md").read_text()
SAMPLE = json.loads((SOURCE / "tests/samples/uneven.json").read_text())


def scaled(value, factor):
    if isinstance(value, dict):
        return {key: each if "rank" in key else scaled(each, factor) for key, each in value.items()}
    return [each * factor for each in value] if isinstance(value, list) else value * factor


def slower(node, factor):
    if isinstance(node, list):
        return [slower(each, factor) for each in node]
    if not isinstance(node, dict):
        return node
    return {
        key: scaled(each, factor) if key.endswith("time") else slower(each, factor)
        for key, each in node.items()
    }


def save(run, prefix, factors):
    """A run on each day, with all times multiplied."""
    names = []
    for day, factor in enumerate(factors, 1):
        profile = slower(SAMPLE, factor)
        profile["run"]["date"] = f"Mon Mar {day:2} 10:00:00 2026"
        profile["metadata"] = [{"key": "commit", "value": f"=#{day}", "differs": False}]
        names.append(f"{prefix}{day}.json")
        (run.folder / names[-1]).write_text(json.dumps(profile))
    return names


@pytest.mark.parametrize(
    ("new", "options", "status", "words"),
    [
        ([1.01, 0.99, 1, 1.02, 1], [], 0, "Passed"),
        ([1.345, 1.35, 1.34, 1.36, 0.98], [], 1, "FAILED"),
        ([0.8, 1.3, 1.0, 1.2, 0.9], [], 3, "more runs on each side would decide"),
        ([0.8, 1.3, 1.0, 1.2, 0.9], ["--inconclusive", "pass"], 0, "Inconclusive"),
        ([0.8, 1.3, 1.0, 1.2, 0.9], ["--inconclusive", "fail"], 1, "Inconclusive"),
    ],
)
def test_the_three_verdicts(run, new, options, status, words):
    old = save(run, "old", [1, 1.01, 0.99, 1.005, 0.995])
    gate = "--old", *old, "--new", *save(run, "new", new), "--fail-over", "10%", *options
    text = " ".join(run.flopwatch("diff", *gate, status=status).stdout.split())
    assert words in text
    assert "With 90% confidence, the change is" in text
    result = json.loads(run.flopwatch("diff", *gate, "-f", "json", status=status).stdout)
    assert result["passed"] == (words == "Passed")
    assert len(result["rows"][0]["interval"]) == 2


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("diff a1.json a2.json --event Mat", "--event requires --fail-over or --fail-on-change"),
        ("diff a1.json a2.json --fail-over 1% --metric speed", "--metric takes one of"),
        ("diff a1.json a2.json --fail-on-change --metric time", "needs --fail-over"),
        ("diff a1.json a2.json --fail-on-change --event Nothing", "[no-such-row]"),
        ("diff a1.json a2.json -f csv", "--format takes one of"),
        ("scale a1.json a2.json --by threads", "the same number of threads"),
        ("history a1.json a2.json --stage Nothing", "'Nothing' matches nothing"),
        ("history a1.json missing.json", "missing.json: No such file"),
        ("history a1.json a2.json -o a2.json", "it is the output too"),
    ],
)
def test_bad_usage_is_named(run, arguments, words):
    save(run, "a", [1, 1])
    assert words in run.flopwatch(*arguments.split(), status=2).stderr


def test_a_history_of_a_folder_in_each_format(run):
    (run.folder / "runs").mkdir()
    save(run, "runs/", [1, 1.01, 0.99] * 4 + [1.3, 1.31, 1.29] * 2)
    (run.folder / "runs/0.json").write_text('{"format": "flopwatch-profile", "ver')
    assert "runs/0.json" in run.flopwatch("history", "runs", status=2).stderr

    def report(kind):
        return run.flopwatch("history", "runs", "--keep-going", "-f", kind).stdout

    history = json.loads(report("json"))
    assert {change["run"] for change in history["changes"]} == {"runs/13.json"}
    whole = history["changes"][0]
    assert (whole["stage"], whole["event"], whole["metric"]) == (None, None, "time")
    assert whole["after"] / whole["before"] == pytest.approx(1.3, abs=1e-3)
    rows = list(csv.DictReader(io.StringIO(report("csv"))))
    assert len(rows) == 18 * len(history["rows"])
    assert float(rows[0]["value"]) == SAMPLE["total"]["time"]["max"]
    assert "(commit==`#13`)" in report("markdown")
    assert "show 1 change" in report("text")


def test_a_history_of_petscs_logs(run):
    log = (SOURCE / "tests/samples/uneven.txt").read_text()
    (run.folder / "logs").mkdir()
    for name, year in (("a", 2031), ("b", 2029), ("c", 2030)):
        (run.folder / "logs" / name).write_text(
            re.sub(r"(\d\d:\d\d:\d\d) \d{4}", rf"\1 {year}", log)
        )
    history = json.loads(run.flopwatch("history", "logs", "logs/a", "-f", "json").stdout)
    assert [each["run"] for each in history["runs"]] == ["logs/b", "logs/c", "logs/a"]


def test_the_arguments_of_real_runs_are_compared(run):
    for steps in (3, 4):
        run(run.program("stepped"), steps, options=f"-log_view :{steps}.json")
    result = json.loads(run.flopwatch("diff", "3.json", "4.json", "-f", "json").stdout)
    assert {"name": "Arguments", "values": ["3", "4"]} in result["differences"]


@pytest.mark.parametrize(("language", "recipe"), blocks("yaml"))
def test_the_recipes_for_ci(run, language, recipe):
    """A real job's verdict depends on the machine, so it is only held against the exit status."""
    if run.sanitize or not run.mpiexec:
        pytest.skip("needs flopwatch run")
    (run.folder / "compare.sh").write_text(re.search(r"```sh\n(#!.*?)```", PAGE, re.DOTALL)[1])
    (run.folder / "compare.sh").chmod(0o755)
    source = SOURCE / "tests/programs/unmodified/polling.c"
    (run.folder / "Makefile").write_text(f"app:\n\t{run.mpicc} {source} -o app\n")
    author = "-c", "user.name=test", "-c", "user.email=test@example.org"
    for command in (["init"], ["add", "."], [*author, "commit", "-m", "Start"]):
        run("git", *command)
    environment = {
        "PATH": os.pathsep.join([str(run.program("flopwatch").parent), os.environ["PATH"]]),
        "BASE": "HEAD",
        "CI_MERGE_REQUEST_DIFF_BASE_SHA": "HEAD",
        "GITHUB_STEP_SUMMARY": "summary.md",
    }
    commands = re.search(r"^( +)(?:run|script): \|\n((?:\1 .*\n)+)", recipe, re.MULTILINE)[2]
    result = run("bash", "-ec", textwrap.dedent(commands), env=environment, status=None)
    is_github = "runs-on" in recipe
    report = run.read("summary.md" if is_github else "diff.md")
    verdict = re.search(r"\*\*(Passed|FAILED|Inconclusive)", report)[1]
    statuses = {"Passed": 0, "FAILED": 1, "Inconclusive": 0 if is_github else 3}
    assert result.returncode == statuses[verdict]
    assert "5 old and 5 new runs" in report
