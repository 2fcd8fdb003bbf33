"""`flopwatch run` as a computing centre puts it around every job."""

import json
import os
import shlex
import shutil
import signal
import stat
import sys
from contextlib import ExitStack

import pytest

from consuming import pkg_config
from live import wait_until
from saved import Saved

JOB = {"SLURM_JOB_ID": "77", "USER": "ada"}
SAVED = "the profile is saved in"
NOTHING = "nothing was recorded"
STRANGER = 65534


def profiled(run, *options, **keywords):
    return run.flopwatch("run", *options, "--", run.program("alone"), "plain", **keywords)


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


def mode_of(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_a_folder_is_made_and_gets_a_private_file_with_a_name_of_its_own(run):
    for output in ("deep/spool/", "deep/spool"):
        profiled(run, "-o", output, env=JOB)
    files = list((run.folder / "deep/spool").iterdir())
    assert len(files) == 2
    for file in files:
        assert file.name.startswith("alone-ada-77-")
        assert (mode_of(file), Saved(file).sums("flops")) == (0o600, {"Work": 1500})


def test_a_single_file_gets_its_folder_and_the_usual_permissions(run):
    run("sh", "-c", 'umask 022; exec "$0" run -o new/run.json true', run.program("flopwatch"))
    assert mode_of(run.folder / "new/run.json") == 0o644


@pytest.mark.parametrize(
    ("pattern", "variables", "path"),
    [
        ("%u/%p-%j.json", JOB, "ada/alone-77.json"),
        ("%j.json", {"PBS_JOBID": "../12.head"}, "_._12.head.json"),
        ("%j.json", {}, "nojob.json"),
        ("100%%j 5%.json", JOB, "100%j 5%.json"),
    ],
)
def test_patterns(run, pattern, variables, path):
    assert profiled(run, "-o", pattern, env=variables).stderr.endswith(f"{run.folder / path}\n")


def test_steps_that_a_pattern_does_not_tell_apart_keep_their_profiles(run):
    run.flopwatch("run", "-o", "%j.json", "true", env=JOB)
    for _ in range(2):
        profiled(run, "-o", "%j.json", env=JOB)
    assert run.files() == ["77-2.json", "77-3.json", "77.json"]
    assert Saved(run.folder / "77.json").whole["run"]["plain_program"]


@pytest.mark.parametrize("output", ["spool/", "spool/%j.json"])
def test_many_jobs_at_once_leave_as_many_profiles(run, output):
    each = f'"$0" run --quiet -o {output} --'
    script = f'for i in $(seq 20); do {each} "$1" plain & {each} true & done; wait'
    assert run("sh", "-c", script, run.program("flopwatch"), run.program("alone")).stderr == ""
    report = json.loads(run.flopwatch("jobs", "spool", "-f", "json").stdout)
    assert {each["program"]: each["jobs"] for each in report["by_program"]} == {
        "alone": 20,
        "true": 20,
    }
    assert len(names_in(run.folder / "spool")) == 40


def test_the_snapshots_of_a_job_that_dies_are_private_and_listed(run):
    dying = (
        run.program("flopwatch"),
        "run",
        "--quiet",
        "-o",
        "spool/",
        run.compile("unmodified/endless.c"),
    )
    with run.start(run.mpiexec, "-n", 2, *dying) as job:
        assert [job.stdout.readline() for _ in range(2)] == 2 * ["running\n"]
        job.terminate()
        assert "flopwatch" not in job.communicate(timeout=120)[1]
    (folder,) = (run.folder / "spool").iterdir()
    assert (mode_of(folder), {mode_of(file) for file in folder.iterdir()}) == (0o700, {0o600})
    (row,) = json.loads(run.flopwatch("jobs", "spool", "-f", "json").stdout)["jobs"]
    assert (row["status"], row["ranks"]) == ("unfinished", 2)


@pytest.fixture(scope="module")
def busy(run_once):
    """A plain program that computes for 0.15 s, and then until the file that it is given exists."""
    (run_once.folder / "busy.c").write_text("""#include <time.h>
        #include <unistd.h>
        int main(int argc, char** argv) {
          while (clock() < CLOCKS_PER_SEC * 0.15 || (argc > 1 && access(argv[1], F_OK) != 0)) {}
        }""")
    run_once("cc", "busy.c", "-o", "busy")
    return run_once.folder / "busy"


def programs_in(run, folder):
    return sorted(
        row["program"]
        for row in json.loads(run.flopwatch("jobs", folder, "-f", "json").stdout)["jobs"]
    )


@pytest.mark.parametrize("inner", ["", "$0 run -o spool/inner.json"])
def test_a_plain_program_keeps_its_profile_beside_others_of_its_run(run, busy, inner):
    script = f"{busy} over & {inner} {run.program('alone')} plain; touch over; wait"
    run.flopwatch("run", "-o", "spool/", "sh", "-c", script, run.program("flopwatch"))
    assert programs_in(run, "spool") == ["alone", "busy"]


def test_other_jobs_of_one_name_do_not_count_as_a_scripts_many_programs(run, busy):
    (run.folder / "77-16.json").touch()
    run.flopwatch("run", "-o", "%j.json", "sh", "-c", f"{busy}; :", env=JOB)
    assert run.files() == ["77-16.json", "77.json"]


def test_steps_of_one_name_that_run_at_once_stay_apart(run):
    step = run.program("flopwatch"), "run", "--quiet", "-o", "spool/%j.json"
    endless = run.mpiexec, "-n", 2, *step, run.compile("unmodified/endless.c")
    with run.start(*endless, env=JOB) as first, run.start(*endless, env=JOB) as second:
        assert first.stdout.readline() == second.stdout.readline() == "running\n"
        run(*step, run.program("alone"), "plain", env=JOB)
        for job in (first, second):
            job.terminate()
            job.communicate(timeout=120)
    assert programs_in(run, "spool") == ["alone", "endless", "endless"]
    assert run.flopwatch("view", "spool/77.json").stdout.startswith("alone on")


def test_a_pattern_needs_no_ending_and_leaves_the_users_reports_as_they_are(run):
    (run.folder / "a.py").symlink_to(run.program("alone"))
    script = 'umask 022; "$0" run -o spool/%p -log_view :spool/mine.json -- ./a.py plain'
    run("sh", "-c", script, run.program("flopwatch"))
    assert [mode_of(run.folder / "spool" / name) for name in ("a.py", "mine.json")] == [
        0o600,
        0o644,
    ]
    (row,) = json.loads(run.flopwatch("jobs", "spool", "-f", "json").stdout)["jobs"]
    assert row["run"] == "spool/a.py"


def test_a_program_that_waits_for_busy_children_is_not_said_to_sleep(run):
    script = """if True:
        import os, time
        if os.fork() == 0:
            while time.process_time() < 1: pass
            os._exit(0)
        os.wait()"""
    run.flopwatch("run", "-o", "run.json", sys.executable, "-c", script)
    assert "Child processes: they did much work" in run.flopwatch("view", "run.json").stdout
    assert '"id": "blocked"' not in run.flopwatch("view", "run.json", "-f", "analysis").stdout


def test_a_skipped_script_takes_its_programs_along_and_they_keep_their_own_reports(run, busy):
    (run.folder / "debug").write_text(f"#!/bin/sh\n{busy}; {run.program('alone')} plain\n")
    (run.folder / "debug").chmod(0o755)
    words = (
        "run",
        "--quiet",
        "--skip",
        "x",
        "--skip",
        f"y, {run.folder}/d*",
        "sh",
        "-c",
        "./debug; :",
    )
    run.flopwatch(*words, options="-log_view :own.txt")
    assert run.files() == ["debug", "own.txt"]


def test_the_task_prolog_leaves_a_users_own_run_in_force(run):
    prolog = f"SLURM_TASK_PID=1 {run.program('flopwatch')} run --task-prolog -o spool/"
    assert "export LD_PRELOAD=" in run("sh", "-c", prolog).stdout
    assert run.flopwatch("run", "-o", "own.json", "sh", "-c", prolog).stdout == ""


@pytest.mark.parametrize("spool", ["/proc/nowhere/", "file/spool/"])
def test_a_spool_that_cannot_be_had_harms_no_job(run, spool):
    (run.folder / "file").touch()
    result = profiled(run, "--quiet", "-o", spool)
    (kept,) = run.folder.glob("alone-*.json")
    assert (result.stdout, mode_of(kept)) == ("", 0o600)
    assert result.stderr.endswith(f"{SAVED} {kept}\n")


def test_a_full_spool_harms_no_job(run):
    (run.folder / "spool").mkdir()
    script = 'mount -t tmpfs -o size=4k none spool && head -c 4096 /dev/zero > spool/filler && "$@"'
    command = (
        run.program("flopwatch"),
        "run",
        "--quiet",
        "-o",
        "spool/",
        run.program("alone"),
        "plain",
    )
    result = run(
        "unshare", "-rm", "sh", "-c", f"{script} && ls -A spool", "sh", *command, status=None
    )
    if result.stderr.startswith(("unshare:", "mount:")):
        pytest.skip("needs a mount namespace")
    assert (result.returncode, result.stdout) == (0, "filler\n")
    assert "No space left on device" in result.stderr
    assert Saved(next(run.folder.glob("alone-*.json"))).sums("flops") == {"Work": 1500}


@pytest.fixture
def server(run):
    """Serves the folder "disk" as "spool". SIGSTOP makes it a server that does not answer."""
    if not shutil.which("bindfs"):
        pytest.skip("needs bindfs")
    for name in ("disk", "spool"):
        (run.folder / name).mkdir()
    with run.start("bindfs", "-f", "--no-allow-other", "disk", "spool") as process:
        wait_until(lambda: process.poll() is not None or (run.folder / "spool").is_mount())
        if process.poll() is not None:
            pytest.skip("needs FUSE")
        yield process
        process.send_signal(signal.SIGCONT)


def test_a_spool_whose_server_does_not_answer_holds_no_job_up(run, server):
    """All at once, since each waits for its deadlines."""
    run.compile("unmodified/pausing.c")
    alone = run.program("alone")
    script = f"echo paused; until [ -e go ]; do sleep 0.1; done; {alone} plain; exit 3"

    with ExitStack() as stack:

        def start(name, *words, launcher=()):
            command = *launcher, run.program("flopwatch"), "run", *words
            jobs[name] = stack.enter_context(run.start(*command, env={"USER": name}))

        jobs, two = {}, (run.mpiexec, "-n", 2)
        for moment in ("before", "during", "after"):
            start(moment, "-o", "spool/", "./pausing", moment, launcher=two)
        start("script", "-o", "spool/", "sh", "-c", script)
        start("failed", "--quiet", "-o", "spool/", "./pausing", "after", "4")
        start("killed", "--quiet", "-o", "spool/", "./pausing", "during")
        assert {job.stdout.readline() for job in jobs.values()} == {"paused\n"}

        server.send_signal(signal.SIGSTOP)
        os.waitid(os.P_PID, server.pid, os.WSTOPPED)
        start("site", "--quiet", "--passive", "-o", "spool/", "./pausing", "never", launcher=two)
        start("folder", "-o", "spool/deep", alone, "plain")
        start("dotted", "--quiet", "-o", "spool/all.d", "true")
        start("pattern", "-o", "spool/true-%u.json", "true")
        jobs["killed"].terminate()
        jobs["killed"].wait(timeout=120)
        (run.folder / "go").touch()
        errors = {name: job.communicate(timeout=120)[1] for name, job in jobs.items()}

    statuses = {name: job.returncode for name, job in jobs.items() if job.returncode != 0}
    assert statuses == {"script": 3, "failed": 4, "killed": -signal.SIGTERM}
    assert Saved(next(run.folder.glob("disk/pausing-after-*.json"))).whole["run"]["job_size"] == 2
    (failed,) = run.folder.glob("disk/pausing-failed-*.json")
    assert errors["failed"].endswith(f"is missing from {run.folder / 'spool' / failed.name}\n")
    assert not any(NOTHING in text for text in errors.values())
    for name in sorted(jobs.keys() - {"after", "failed"}):
        (kept,) = run.folder.glob(f"*-{name}*.json")
        assert (Saved(kept).whole["run"]["user"], mode_of(kept)) == (name, 0o600)
        assert "its file server does not answer\n" in errors[name]
        assert f"{SAVED} {kept}\n" in errors[name]


def test_a_scripts_tools_do_not_ask_the_spool(run, server):
    """A thread that waits for it would keep them out of a new namespace."""
    (run.folder / "tool.c").write_text("""#define _GNU_SOURCE
        #include <sched.h>
        int main(void) { return unshare(CLONE_THREAD); }""")
    run("cc", "tool.c", "-o", "tool")
    server.send_signal(signal.SIGSTOP)
    os.waitid(os.P_PID, server.pid, os.WSTOPPED)
    assert run.flopwatch("run", "-o", "spool/", "sh", "-c", "./tool || exit 1").stderr == ""


@pytest.mark.parametrize("program", [["./pausing", "never", "7"], ["./pausing", "no MPI", "7"]])
def test_the_last_calls_to_a_spool_are_safe_in_a_signal_handler(run, program):
    run.compile("unmodified/pausing.c")
    errors = run.flopwatch("run", "-o", "spool/", *program, status=7).stderr
    statuses = [Saved(file).whole["run"]["exit_status"] for file in run.folder.glob("spool/*.json")]
    assert (statuses, NOTHING in errors) == (([7], False) if "never" in program else ([], True))


@pytest.mark.skipif(os.geteuid() != 0, reason="needs files of another user")
def test_what_another_user_has_put_there_is_left_alone(run):
    spool = run.folder / "spool"
    spool.mkdir()
    spool.chmod(0o1777)
    (spool / "77.json").symlink_to(run.folder / "theirs")
    os.mkfifo(spool / "77-2.json")
    (spool / "77-3.json.earlier").write_text('{"format": "flopwatch-profile"')
    for path in spool.iterdir():
        os.lchown(path, STRANGER, STRANGER)
    profiled(run, "-o", "spool/%j.json", env=JOB)
    assert (run.files(), mode_of(spool / "77-3.json")) == (["spool"], 0o600)


def test_quiet_prints_nothing_but_the_commands_own_errors(run):
    script = f'ls > /dev/null; "{run.program("flopwatch")}" view missing; :'
    result = run.flopwatch("run", "--quiet", "-log_veiw", "--", "sh", "-c", script)
    assert [line.split(":")[1] for line in result.stderr.splitlines()] == [" missing"]
    result = run.profiled(run.compile("unmodified/traffic.c"), before=["--quiet", "-log_veiw"])
    assert result.stderr == ""
    saved = Saved(run.folder / "run.json")
    assert "Main Stage > MPI_Barrier" in saved.paths()
    assert saved.sums("count")["MPI_Barrier"] == 10


def test_passive_has_no_timer_signal_and_wraps_only_mpi(run):
    program = run.compile("unmodified/traffic.c")
    traced = "strace", "-f", "-o", "calls", "-e", "timer_create"
    for options, is_passive in ([], False), (["--passive"], True):
        run(
            *traced,
            run.mpiexec,
            "-n",
            2,
            run.program("flopwatch"),
            "run",
            *options,
            "-o",
            "run.json",
            program,
        )
        saved = Saved(run.folder / "run.json")
        given = {option["name"] for option in saved.whole["run"]["options"]}
        assert given.isdisjoint({"-log_sample", "-log_io", "-log_openmp"}) == is_passive
        assert ("timer_create" not in run.read("calls")) == is_passive
        assert saved.sums("count")["MPI_Barrier"] == 10


@pytest.mark.parametrize(
    "variables",
    [{"FLOPWATCH_OFF": "1"}, {"FLOPWATCH_SKIP": "a,e?v"}, {"FLOPWATCH_SKIP": "*/bin/*"}],
)
def test_a_program_that_is_off_or_skipped_gets_its_environment_as_it_is(run, variables):
    result = run.flopwatch("run", "-o", "spool/", "env", env=variables)
    assert (result.stdout, result.stderr) == (run("env", env=variables).stdout, "")
    assert run.files() == []


@pytest.mark.parametrize(
    ("options", "first"), [([], "FLOPWATCH_OFF=yes"), (["--skip", "x,tou*"], "")]
)
def test_a_script_can_have_one_of_its_programs_left_alone(run, options, first):
    script = (
        f"{first} {run.program('tour')} > /dev/null; rm -f early.csv; {run.program('alone')} plain"
    )
    run.flopwatch("run", "-o", "run.json", *options, "sh", "-c", script)
    assert run.files() == ["run.json"]
    assert Saved(run.folder / "run.json").sums("flops") == {"Work": 1500}


@pytest.mark.parametrize(("program", "status"), [("tour", 42), ("mpi_tour", 42), ("poisson", 0)])
def test_off_beats_the_options_of_a_linked_program(run, program, status):
    options = "-log_view :a.json -log_trace trace -log_live live -log_timeline timeline"
    result = run(
        run.program(program),
        "-log_view",
        options=options,
        env={"FLOPWATCH_OFF": "1"},
        status=status,
    )
    assert (run.files(), result.stderr) == ([], "")
    assert "Performance Summary" not in result.stdout


def test_off_leaves_a_program_with_petscs_names_its_default_handler(run, prefix):
    (run.folder / "app.c").write_text("""#include <petscsys.h>
        int main(int argc, char** argv) {
          PetscLogHandler handler;
          PetscEventPerfInfo* info;
          PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
          PetscCall(PetscLogDefaultBegin());
          PetscCall(PetscLogFlops(7));
          PetscCall(PetscLogGetDefaultHandler(&handler));
          PetscCall(PetscLogHandlerGetStagePerfInfo(handler, 0, &info));
          printf("%g", info->flops);
          PetscCall(PetscFinalize());
        }""")
    run("cc", "app.c", *pkg_config(run, prefix, "flopwatch-petsclog"))
    assert [run("./a.out", env={"FLOPWATCH_OFF": off}).stdout for off in "01"] == ["7", "0"]


@pytest.mark.parametrize(
    ("inner", "file"), [([], "outer.json"), (["-o", "inner.json"], "inner.json")]
)
@pytest.mark.parametrize("between", ["nothing", "shell", "python", "mpiexec"])
def test_a_run_inside_a_run_gives_one_profile_and_one_message(run, between, inner, file):
    program = run.compile("unmodified/polling.c")
    command = [str(run.program("flopwatch")), "run", *inner, "--", str(program)]
    around = {
        "nothing": command,
        "shell": ["sh", "-c", shlex.join(command) + "; :"],
        "python": [sys.executable, "-c", f"import subprocess; subprocess.run({command})"],
        "mpiexec": [run.mpiexec, "-n", "2", *command],
    }
    errors = run.flopwatch("run", "-o", "outer.json", "--", *around[between]).stderr
    assert run.files() == sorted([file, "polling"])
    assert [
        line.split(": ")[1]
        for line in errors.splitlines()
        if line.startswith(("flopwatch:", "flopwatch ("))
    ] == [f"{SAVED} {run.folder / file}"]


def test_a_run_inside_a_run_preloads_once_and_explains_once(run):
    script = f"{run.program('flopwatch')} run sh -c 'echo $LD_PRELOAD; :'; :"
    result = run.flopwatch("run", "sh", "-c", script)
    assert (result.stdout.count("libflopwatch_run.so"), result.stderr.count(NOTHING)) == (1, 1)
    assert run.files() == []
