"""-log_system on the real kernel. A busy machine only adds to what these ask for at least."""

import json
import os
import socket
import sys
from datetime import datetime

import pytest

from analysis import findings
from saved import Saved


@pytest.fixture(scope="module")
def usage(run_once):
    return run_once.compile("unmodified/usage.c")


def test_the_run_is_the_whole_process_and_its_parts_add_up(run, usage):
    overview = run.profiled(usage, 0.3, 0.2).stderr
    assert "> start-up" in overview
    total = Saved(run.folder / "run.json").whole["total"]
    assert total["start_up_cpu_time"]["min"] >= 0.3
    before = Saved(run.folder / "run.json").whole["start_up_stacks"]
    assert before["ranks"] == 2
    assert "main" in [scope["name"] for scope in before["scopes"]]
    assert total["cpu_time"]["min"] >= 0.5
    assert total["process_time"]["min"] >= total["time"]["min"] + 0.3
    assert total["peak_resident"]["min"] >= 64 << 20
    analysis = json.loads(run.flopwatch("view", "run.json", "-f", "analysis").stdout)
    assert analysis["seconds"] == total["process_time"]["max"]
    assert sum(analysis["account"].values()) == pytest.approx(analysis["seconds"])
    assert "Memory (bytes)" not in run.flopwatch("view", "run.json", "-f", "text").stdout


def test_ranks_on_one_core_are_the_first_finding(run, usage):
    cpu = str(min(os.sched_getaffinity(0)))
    run.profiled("taskset", "-c", cpu, usage, 0, 1)
    placed = {"host": socket.gethostname(), "cpus": cpu, "busy_threads": 1}
    assert Saved(run.folder / "run.json").whole["placements"] == [
        {"rank": rank} | placed for rank in (0, 1)
    ]
    first = findings(run, "run.json")[0]
    assert (first["id"], first["ranks"]) == ("shared-cores", [0, 1])
    assert f"share CPU {cpu} " in first["what"]


@pytest.mark.without_mpi
def test_so_are_threads_on_one_core_that_have_ended(run):
    script = (
        "import hashlib, threading, time\n"
        "def work():\n"
        "    while time.thread_time() < 0.1: hashlib.sha256(bytes(1 << 20))\n"
        "threads = [threading.Thread(target=work) for _ in range(8)]\n"
        "for step in (threading.Thread.start, threading.Thread.join): list(map(step, threads))"
    )
    cpu = str(min(os.sched_getaffinity(0)))
    run(
        "taskset",
        "-c",
        cpu,
        run.program("flopwatch"),
        "run",
        "-o",
        "run.json",
        sys.executable,
        "-c",
        script,
    )
    first = findings(run, "run.json")[0]
    assert first["id"] == "shared-cores"
    assert f"share CPU {cpu} " in first["what"]


def test_the_profile_says_what_was_run_and_keeps_no_secret(run, usage):
    variables = {"OMP_NUM_THREADS": "3", "PBS_JOBID": "41.head", "DATABASE": "hunter2"}
    labels = "-log_label", "commit=7b8d,mesh=a=b"
    run.profiled(usage, 0, 0, "--token", "hunter2", before=labels, env=variables | {"TZ": "XXX-2"})
    profile = Saved(run.folder / "run.json").whole
    provenance = profile["provenance"]
    assert provenance["arguments"] == ["0", "0", "--token", "***"]
    assert provenance["scheduler_job"] == "41.head"
    assert {"name": "OMP_NUM_THREADS", "value": "3"} in provenance["environment"]
    assert datetime.fromisoformat(provenance["started"]).utcoffset().seconds == 2 * 3600
    assert provenance["mpi_version"].startswith(("Open MPI", "MPICH"))
    assert any("/libmpi" in path for path in provenance["libraries"])
    assert {each["key"]: each["value"] for each in profile["metadata"]} == {
        "commit": "7b8d",
        "mesh": "a=b",
    }
    assert "hunter2" not in run.read("run.json")
    assert run.flopwatch("view", "run.json", "-f", "json").stdout == run.read("run.json")


@pytest.mark.without_mpi
def test_it_can_be_switched_off_and_a_bad_label_is_explained(run, usage):
    errors = run.profiled(usage, 0, 0, before=["-log_system", "no", "-log_label", "fast"]).stderr
    assert "-log_label takes KEY=VALUE" in errors
    profile = Saved(run.folder / "run.json").whole
    assert not {"provenance", "hosts", "placements"} & profile.keys()
    assert [each["known"] for each in profile["metrics"] if each["name"] == "cpu_time"] == [False]


def after_finalize(run, *arguments, **keywords):
    rank = [run.program("after_finalize"), *arguments]
    return run.job(rank, rank, options="-log_view :run.json,:run.txt", **keywords)


def test_work_after_finalize_joins_the_saved_profile(run):
    assert after_finalize(run).stderr == ""
    profile = Saved(run.folder / "run.json")
    output = profile["After MPI_Finalize", "Output"]
    assert (output["ranks"], output["count"]["sum"], output["flops"]["sum"]) == (1, 3, 21)
    assert (profile.whole["total"]["flops"]["sum"], profile["Whole"]["flops"]["sum"]) == (20, 20)
    assert profile.whole["run"]["exit_status"] == 0
    analysis = json.loads(run.flopwatch("view", "run.json", "-f", "analysis").stdout)
    assert analysis["account"]["shut_down"] >= output["time"]["max"] > 0
    assert "Output" in run.flopwatch("view", "run.json").stdout
    assert "Output" not in run.flopwatch("view", "run.json", "-f", "text").stdout
    assert run.flopwatch("view", "run.json", "-f", "json").stdout == run.read("run.json")


def test_so_does_the_time_of_an_unmodified_program(run, usage):
    run.profiled(usage, 0, 0, 0.3)
    analysis = json.loads(run.flopwatch("view", "run.json", "-f", "analysis").stdout)
    assert analysis["account"]["shut_down"] >= 0.3


def test_saving_it_again_keeps_another_ranks_failure(run):
    after_finalize(run, "fail", status=5)
    assert Saved(run.folder / "run.json").whole["run"]["exit_status"] == 5


def test_a_profile_that_the_program_has_moved_is_left_alone(run):
    after_finalize(run, "move")
    assert run.files() == ["moved.json", "run.txt"]
