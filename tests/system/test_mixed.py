"""A job in which only some ranks have flopwatch runs rightly, and those ranks can be viewed."""

import re

import pytest

from report import Report
from saved import Saved

MIXED = "not all ranks have flopwatch"
HOSTS = {"openmpi": "127.0.0.2 slots=2\n127.0.0.3 slots=2\n", "mpich": "127.0.0.2:2\n127.0.0.3:2\n"}
SSH = """#!/bin/sh
while [ "${1#-}" != "$1" ]; do shift; done
export TMPDIR=$(dirname "$0")/$1
mkdir -p "$TMPDIR"
shift
exec sh -c "$*"
"""


@pytest.fixture(scope="module")
def answer(run_once):
    return run_once.compile("unmodified/answer.c")


def launch(run, ranks, **keywords):
    result = run.job(*ranks, timeout=60, **keywords)
    assert re.findall(r"-?\d+", result.stdout) == ["42"] * len(ranks)
    return result.stderr


def ranks_in(run, *paths):
    run.flopwatch("view", *paths, "-o", "merged.out", "-f", "json")
    return Saved(run.folder / "merged.out").whole["total"]["per_rank"]["rank"]


def under_run(run, *command):
    return [run.program("flopwatch"), "run", "-o", "run.json", "--", *command]


@pytest.mark.parametrize("call", ["MPI_Ibcast", "MPI_Comm_dup", "MPI_Recv"])
@pytest.mark.parametrize("profiled", [[0], [1], [0, 1, 3], [1, 2, 3]])
def test_some_ranks_are_under_run(run, answer, call, profiled):
    plain = [answer, call]
    ranks = [under_run(run, *plain) if rank in profiled else plain for rank in range(4)]
    assert MIXED in launch(run, ranks)
    files = [f"run.json.{rank}" for rank in profiled]
    assert run.files() == files
    assert ranks_in(run, "run.json") == ranks_in(run, ".") == ranks_in(run, *files) == profiled


@pytest.mark.parametrize("call", ["MPI_Ibcast", "MPI_Comm_dup", "MPI_Recv"])
def test_a_program_that_is_merely_linked_is_silent(run, answer, call):
    linked, plain = [run.program("linked_answer"), call], [answer, call]
    assert launch(run, [linked, plain, linked]) == launch(run, [plain, linked]) == ""
    assert run.files() == []


def test_text_reports_of_single_ranks_can_still_be_merged(run, answer):
    linked = [run.program("linked_answer"), "MPI_Ibcast"]
    launch(run, [linked, linked, [answer, "MPI_Ibcast"]], options="-log_view :log.txt -log_sync")
    assert Report(run.read("log.txt.1")).ranks == 1
    assert ranks_in(run, "log.txt") == [0, 1]


def test_several_programs_that_all_have_it_get_one_report(run, answer):
    ranks = [
        under_run(run, answer, "MPI_Recv"),
        under_run(run, run.program("linked_answer"), "MPI_Recv"),
    ]
    assert MIXED not in launch(run, 2 * ranks)
    assert (run.files(), Saved(run.folder / "run.json").ranks) == (["run.json"], 4)


@pytest.mark.parametrize("dropping", [["LD_PRELOAD=libm.so.6"], ["-u", "FLOPWATCH_RUN_OWNER"]])
def test_a_script_may_drop_flopwatch(run, answer, dropping):
    kept = under_run(run, answer, "MPI_Ibcast")
    dropped = under_run(run, "env", *dropping, answer, "MPI_Ibcast")
    assert launch(run, [dropped, dropped]).count("a script has dropped") == 1
    assert run.files() == []
    launch(run, [kept, dropped])
    assert 0 in ranks_in(run, "run.json")


@pytest.mark.parametrize("profiled", [[1], [0, 1]])
def test_a_second_run_takes_the_place_of_the_first(run, answer, profiled):
    launch(run, 3 * [under_run(run, answer, "MPI_Recv")])
    for call in ("MPI_Comm_dup", "MPI_Ibcast"):
        plain = [answer, call]
        launch(run, [under_run(run, *plain) if rank in profiled else plain for rank in range(3)])
    assert run.files() == [*(f"run.json.{rank}" for rank in profiled), "run.json.earlier"]
    assert ranks_in(run, "run.json") == profiled
    assert Saved(run.folder / "merged.out").sums("count")["MPI_Ibcast"] == len(profiled)


def test_ranks_that_made_up_different_names_are_merged(run, answer):
    plain = [answer, "MPI_Ibcast"]
    launch(run, [under_run(run, *plain), under_run(run, *plain), plain])
    for rank in (0, 1):
        (run.folder / f"run.json.{rank}").rename(
            run.folder / f"flopwatch-20300101-12000{rank}.json.{rank}"
        )
    assert ranks_in(run, "flopwatch-20300101-120000.json") == [0, 1]


def test_files_of_different_jobs_are_not_merged(run, answer):
    plain = [answer, "MPI_Ibcast"]
    launch(run, [plain, under_run(run, *plain)])
    launch(run, [under_run(run, *plain), plain, plain])
    assert ranks_in(run, "run.json") == [0]
    assert "of another job" in run.flopwatch("view", "run.json.0", "run.json.1", status=2).stderr


@pytest.mark.parametrize("profiled", [[0, 1, 2, 3], [0, 1, 3], [3]])
def test_on_two_hosts(run, answer, profiled):
    """In place of ssh, a script starts the launcher's daemon for each address on this machine."""
    ssh = run.folder / "ssh"
    ssh.write_text(SSH)
    ssh.chmod(0o755)
    (run.folder / "hosts").write_text(HOSTS[run.mpi_family()])
    environment = {
        "OMPI_MCA_plm_rsh_agent": ssh, "PRTE_MCA_plm_ssh_agent": ssh, "HYDRA_LAUNCHER_EXEC": ssh,
        "OMPI_MCA_orte_default_hostfile": "hosts", "PRTE_MCA_prte_default_hostfile": "hosts",
        "HYDRA_HOST_FILE": "hosts", "HYDRA_LAUNCHER": "ssh", "HYDRA_IFACE": "lo",
        "OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "self,tcp", "OMPI_MCA_oob_tcp_if_include": "lo",
    }  # fmt: skip
    plain = [answer, "MPI_Recv"]
    ranks = [under_run(run, *plain) if rank in profiled else plain for rank in range(4)]
    assert (MIXED in launch(run, ranks, env=environment)) == (len(profiled) < 4)
    assert ranks_in(run, "run.json") == profiled
    assert (run.folder / "127.0.0.3").exists()


def test_a_launcher_that_tells_nothing_still_gives_one_report(run, answer):
    if run.mpi_family() != "mpich":
        pytest.skip("only MPICH's launcher can be disguised")
    rank = ["env", "-u", "MPI_LOCALNRANKS", *under_run(run, answer, "MPI_Recv")]
    launch(run, 3 * [rank])
    assert (run.files(), Saved(run.folder / "run.json").ranks) == (["run.json"], 3)
