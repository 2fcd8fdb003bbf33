"""With no option, a run that dies keeps its profile, and never passes for one that went well."""

import os
import re
import signal

import pytest

from analysis import findings
from live import wait_until
from report import Report
from saved import Saved


@pytest.fixture(scope="module")
def dying(run_once):
    return run_once.compile("unmodified/dying.c")


def viewed(run, path="run.json"):
    """The profile, and what is said of it."""
    run.flopwatch("view", path, "-o", "viewed.out", "-f", "json")
    result = run.flopwatch("view", path)
    return Saved(run.folder / "viewed.out"), " ".join((result.stdout + result.stderr).split())


def barriers(profile):
    columns = profile["MPI_Barrier"]["per_rank"]
    return dict(zip(columns["rank"], columns["count"], strict=True))


def refusal_of_gate(run):
    """Its id."""
    result = run.flopwatch("diff", "run.json", "run.json", "--fail-over", "5%", status=2)
    return re.search(r"\[([a-z-]+)\]$", result.stderr)[1]


def processes(run, ranks):
    wait_until(lambda: len(list(run.folder.glob("rank*.pid*"))) == ranks)
    return [int(path.suffix.removeprefix(".pid")) for path in run.folder.glob("rank*.pid*")]


@pytest.mark.parametrize("ranks", [1, 2])
@pytest.mark.parametrize(
    ("how", "words"),
    [
        ("abort", "called MPI_Abort with code 7"),
        ("exit", "exited before MPI_Finalize"),
        ("fault", "ended by SIGSEGV"),
        ("term", "ended by SIGTERM"),
        ("handler", "exited before MPI_Finalize"),
        ("quick", "exited before MPI_Finalize"),
        ("error", "(exited before MPI_Finalize|aborted with code [0-9]+) in MPI_Send"),
    ],
)
def test_a_rank_dies(run, dying, ranks, how, words):
    assert run.profiled(dying, how, ranks=ranks, status=None).returncode != 0
    profile, said = viewed(run)
    assert barriers(profile)[ranks - 1] == 5
    assert re.search(f"(Rank {ranks - 1}|2 ranks .0-1.) {words}", said)
    assert refusal_of_gate(run) in ("unfinished", "failed")


def test_a_linked_job_dies(run):
    (run.folder / "go").touch()
    run.job(*2 * [[run.program("doomed"), "abort"]], options="-log_view :log.txt", status=None)
    profile, said = viewed(run, "log.txt")
    assert profile["Solve", "ReadMesh"]["count"]["sum"] == 1
    assert "Rank 1 called MPI_Abort with code 42 in Solve > ReadMesh" in said


def test_a_time_limit_ends_all_ranks(run, dying):
    command = run.program("flopwatch"), "run", "-o", "run.json", dying, "waiting"
    with run.start(run.mpiexec, "-n", 3, *command) as job:
        for process in processes(run, 3):
            os.kill(process, signal.SIGTERM)
        job.communicate(timeout=60)
    for path in ("run.json", "run.json.ranks", "."):
        profile, said = viewed(run, path)
        assert barriers(profile) == {0: 5, 1: 5, 2: 5}
        assert "3 ranks (0-2) ended by SIGTERM" in said


def test_a_job_that_is_killed_outright_leaves_its_last_snapshot(run, dying):
    options = "-o", "run.json", "-log_live_interval", 0.02
    command = run.program("flopwatch"), "run", *options, "--", dying, "waiting"
    with run.start(run.mpiexec, "-n", 2, *command) as job:
        ranks = processes(run, 2)
        wait_until(lambda: run.flopwatch("view", "run.json", status=None).returncode == 0)
        wait_until(lambda: viewed(run)[0].sums("count") == {"MPI_Barrier": 10})
        os.kill(ranks[0], signal.SIGKILL)
        job.communicate(timeout=60)
    wait_until(lambda: "ended without a final snapshot" in viewed(run)[1])


@pytest.mark.parametrize("how", ["well", "stumble"])
def test_a_normal_finish_leaves_no_snapshot_and_passes_the_gate(run, dying, how):
    run.profiled(dying, how, before=["-log_live_interval", 0.001])
    assert run.files() == ["run.json"]
    assert Saved(run.folder / "run.json").whole["run"]["exit_status"] == 0
    run.flopwatch("diff", "run.json", "run.json", "--fail-over", "5%")


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_failure_after_mpi_finalize_is_in_the_profile(run, dying, ranks):
    run.profiled(dying, "failure", ranks=ranks, status=4)
    assert "The run failed, with exit status 4" in viewed(run)[1]
    assert refusal_of_gate(run) == "failed"


def linked_job(run, how):
    return run.job(
        *2 * [[run.program("linked_dying"), how]], options="-log_view :run.json", status=None
    )


def test_a_linked_jobs_fault_after_mpi_finalize_is_in_the_profile(run):
    linked_job(run, "late_fault")
    assert refusal_of_gate(run) == "failed"


def test_a_linked_job_that_fails_before_mpi_init_is_not_taken_for_the_last_one(run):
    for how in ("well", "help"):
        linked_job(run, how)
        assert run.files() == ["run.json"]
    linked_job(run, "bad_input")
    assert run.files() == ["run.json.earlier"]


@pytest.mark.parametrize("order", [("abort", "well"), ("well", "abort")])
def test_a_dead_job_and_a_good_one_in_one_script_have_a_name_each(run, dying, order):
    script = "; ".join(f"{run.mpiexec} -n 2 {dying} {how}" for how in order)
    run.flopwatch("run", "-o", "run.json", "--", "sh", "-c", script, status=None)
    for how, name in zip(order, ("run.json", "run-2.json"), strict=True):
        assert ("MPI_Abort" in viewed(run, name)[1]) == (how == "abort")


def test_a_run_that_winds_up_at_its_time_limit_was_cut_short(run, dying):
    run.profiled(dying, "limit")
    assert refusal_of_gate(run) == "cut-short"
    first = findings(run, "run.json")[0]
    assert first["id"] == "cut-short"
    assert "SIGTERM" in first["what"]


@pytest.mark.parametrize("linked", [False, True])
def test_an_earlier_runs_file_is_kept_but_never_taken_for_this_runs(run, dying, linked):
    def play(kills):
        if not linked:
            return run.profiled(dying, "kill" if kills else "well", ranks=1, status=None)
        scenario = "killed" if kills else "plain"
        return run(run.program("alone"), scenario, options="-log_view :run.json", status=None)

    play(kills=False)
    earlier = run.read("run.json")
    play(kills=True)
    assert "its latest run has saved nothing" in run.flopwatch("view", "run.json", status=2).stderr
    assert run.read("run.json.earlier") == earlier
    play(kills=False)
    assert run.files() == ["run.json"]


def test_a_dead_runs_snapshots_give_way_to_the_next_run(run, dying):
    run.profiled(dying, "abort", status=None)
    run.profiled(dying, "well")
    assert run.files() == ["run.json"]
    run.profiled(dying, "term", status=None)
    assert "Rank 1 ended by SIGTERM" in viewed(run)[1]


def test_a_dead_job_does_not_hide_a_good_one_that_started_in_the_same_second(run, dying):
    name = "flopwatch-20300101-120000.json"
    run.profiled(dying, "well")
    (run.folder / "run.json").rename(run.folder / name)
    run.profiled(dying, "abort", status=None)
    (run.folder / "run.json.ranks").rename(run.folder / f"{name}.ranks")
    assert "MPI_Abort" not in viewed(run, name)[1]
    assert "MPI_Abort" in viewed(run, f"{name}.ranks")[1]


@pytest.mark.parametrize("how", ["quick", "_exit"])
def test_a_linked_job_ends_without_its_exit_handlers(run, how):
    linked_job(run, how)
    assert "Rank 1 exited before MPI_Finalize" in viewed(run)[1]


def test_a_launcher_kills_the_rank_that_tells_it_of_a_fatal_error(run, dying):
    run.profiled(dying, "launcher", status=None, env=run.preloading("killing_launcher"))
    assert "Rank 1 aborted with code 9" in viewed(run)[1].replace("called MPI_Abort", "aborted")


def test_a_report_without_a_file_is_kept_in_the_working_folder(run):
    (run.folder / "go").touch()
    result = run.job(*2 * [[run.program("doomed"), "fault"]], options="-log_view", status=None)
    [folder] = run.folder.glob("flopwatch-*.ranks")
    assert re.findall(r"flopwatch view (\S+)", result.stderr) == [str(folder)]
    assert "Rank 1 ended by SIGSEGV" in viewed(run, folder.stem)[1]


def test_a_program_that_is_alone_writes_the_report_that_was_asked_for(run):
    result = run(run.program("alone"), "terminated", options="-log_view", status=-signal.SIGTERM)
    assert Report(result.stdout)["Work"].flops == 1500
    assert "SIGTERM" in result.stdout
    assert run.files() == []


def test_an_exit_that_drops_buffered_output_still_does(run):
    output = run(run.program("signalled"), "leaves_buffered", options="-log_view", status=3).stdout
    assert Report(output)["Work"].flops == 10
    assert "buffered" not in output


@pytest.mark.parametrize(
    ("program", "scenario", "status"), [("alone", "terminated", 143), ("signalled", "daemon", 0)]
)
def test_a_profile_that_is_saved_as_the_process_ends_has_its_status(run, program, scenario, status):
    run(run.program(program), scenario, options="-log_view :run.json", status=None)
    assert Saved(run.folder / "run.json").whole["run"]["exit_status"] == status
