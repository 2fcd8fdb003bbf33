"""Logs that PETSc wrote: public ones in FLOPWATCH_CORPUS, and fresh ones."""

import csv
import json
import os
import re
from pathlib import Path

import pytest

from analysis import findings
from real_petsc import build_against_petsc, build_against_the_systems_petsc, petsc_prefix

CORPUS = Path(os.environ.get("FLOPWATCH_CORPUS", "/nonexistent"))
public = pytest.mark.skipif(not CORPUS.is_dir(), reason="needs the logs in FLOPWATCH_CORPUS")


def table(name):
    lines = (CORPUS / name).read_text().splitlines() if CORPUS.is_dir() else []
    return list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))


def saved(run, log, *options):
    result = run.flopwatch("view", log, "--format", "json", *options)
    assert result.stderr == ""
    return json.loads(result.stdout)


def events_in(profile):
    return {(row["stage"], row["name"]): row for row in profile["events"]}


@public
@pytest.mark.parametrize(
    "entry", table("INDEX.tsv"), ids=[entry["file"] for entry in table("INDEX.tsv")]
)
def test_every_public_log_is_read_whole(run, entry):
    log = CORPUS / entry["file"]
    if "TRUNCATED" in entry["unusual"]:
        assert "cut off before its event table" in run.flopwatch("view", log, status=2).stderr
        return
    profile = saved(run, log)
    assert ("No event was recorded" in run.flopwatch("view", log).stdout) == (
        "EMPTY" in entry["unusual"]
    )
    if log.suffix == ".folded":
        assert len(profile["tree"]) == len(log.read_text().splitlines())
        return
    assert (profile["total"]["ranks"], profile["run"]["version"]) == (
        int(entry["ranks"]),
        entry["petsc_version"],
    )
    assert len(profile["events"]) == len(
        re.findall(r"\d\.\de[+-]\d\d \d\.\de[+-]\d\d \d\.\de", log.read_text())
    )

    for wanted in (row for row in table("expected.tsv") if row["file"] == log.name):
        row = events_in(profile)[wanted["stage"], wanted["event"]]
        assert row["count"]["max"] == int(wanted["max_count"])
        assert row["time"]["max"] == float(wanted["max_time_s"])
        assert row["flops"]["max"] == float(wanted["max_flop"])
        assert round(row["flops"]["sum"] / row["time"]["max"] / 1e6) == int(wanted["total_mflops"])


@public
@pytest.mark.parametrize(
    ("log", "wanted", "words"),
    [
        ("strong_cpu_v3.5_np001.txt", ["many-iterations"], "312 iterations"),
        ("strong_cpu_v3.5_np016.txt", ["many-iterations"], "'solvePoisson'"),
        (
            "strong_cpu_v3.5_np128.txt",
            ["communication", "many-iterations", "communication"],
            "99% of 'KSPSolve' in stage 'solveVelocity'",
        ),
        (
            "strong_cuda_v3.20_np256.txt",
            ["callbacks", "communication", "gpu-copies", "added-gpu-waits"],
            "'TSStep'",
        ),
        ("v3.20_weak_np0128.txt", [], ""),
        ("v3.24_fracture_np04.txt", ["outside-events", "communication"], "About"),
        ("v3.5_debug_np128.txt", ["debug-build", "many-iterations"], ""),
        ("v3.7_weak_np24576.txt", ["tiny-messages", "outside-solvers"], "'SFBcastBegin'"),
    ],
)
def test_findings(run, log, wanted, words):
    found = findings(run, CORPUS / log)
    assert [finding["id"] for finding in found] == wanted
    assert all(words in finding["what"] for finding in found[:1])


@public
@pytest.mark.parametrize(
    ("series", "ranks", "culprit"), [("cpu", 16, "VecTDot"), ("cuda", 4, "SFBcastEnd")]
)
def test_where_strong_scaling_stops(run, series, ranks, culprit):
    logs = CORPUS.glob(f"strong_{series}_*")
    first, second, *_ = json.loads(run.flopwatch("scale", *logs, "-f", "json").stdout)["verdict"]
    assert first.startswith(f"Scaling stops after {ranks} ranks")
    assert f"'{culprit}'" in second


def launch_of_3_25(run):
    program = build_against_petsc(run, "unmodified/petsc_solve.c")
    return [petsc_prefix(run) / "bin/mpiexec", "-n", 2, program]


def launch_of_the_systems(run):
    return ["mpiexec", "-n", 2, build_against_the_systems_petsc(run, "unmodified/petsc_solve.c")]


@pytest.mark.parametrize("launch", [launch_of_3_25, launch_of_the_systems])
def test_fresh_logs_agree_with_the_csv_of_the_same_run(run, launch):
    command = [*launch(run), "-pc_type", "gamg"]
    run(*command, "-log_view", ":text", env={"ALSO_CSV": "1"})
    text, per_rank = events_in(saved(run, "text")), events_in(saved(run, "csv"))
    assert text.keys() == per_rank.keys()
    assert len(text) > 80
    for key, row in text.items():
        theirs = per_rank[key]
        assert row["count"]["max"] == theirs["count"]["max"]
        assert row["time"]["max"] == pytest.approx(theirs["time"]["max"], rel=1e-4)
        assert row["flops"]["max"] == pytest.approx(theirs["flops"]["max"], rel=0.005)
        for figure in ("messages", "reductions"):
            assert row[figure]["sum"] == pytest.approx(theirs[figure]["sum"], rel=0.05)

    solves = sum(row["count"]["max"] for (_, name), row in text.items() if name == "MatMult")
    for name, layout in (("xml", "ascii_xml"), ("flame", "ascii_flamegraph")):
        run(*command, "-log_view", f":{name}:{layout}", "-log_threshold", 0)
        assert ("Main Stage", "PCSetUp") in events_in(saved(run, name))
    calls = events_in(saved(run, "xml"))["Main Stage", "MatMult"]["count"]["mean"]
    assert calls == pytest.approx(solves, rel=0.02)
