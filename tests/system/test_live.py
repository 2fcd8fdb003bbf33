"""-log_live in one process: its signals, and file systems that fail."""

import os
import random
import shutil
import signal
import time

import pytest

from live import OFTEN, calls_saved, merged, states, top, wait_until

RARELY = "-log_live live -log_live_interval 1000"
# FLOPWATCH_KILLS=200 gives the long version.
KILLS = int(os.environ.get("FLOPWATCH_KILLS", "12"))


def check_ending(run, ending, signal_name="", calls=1):
    [state] = states(run)
    assert (state["ending"], state["signal"]) == (ending, signal_name)
    assert merged(run)[0].sums("count")["Work"] == calls


@pytest.mark.parametrize("sent", [signal.SIGTERM, signal.SIGINT, signal.SIGXCPU, signal.SIGSEGV])
def test_a_signal_gets_last_words_and_still_ends_the_program(run, sent):
    with run.start(
        run.program("signalled"), "wait", options=RARELY, env=run.without_fault_handlers
    ) as program:
        program.stdout.readline()
        program.send_signal(sent)
        assert program.wait(60) == -sent
    check_ending(run, "signal", sent.name)
    assert f"Rank 0 ended by {sent.name} in Wait" in top(run)


@pytest.mark.parametrize(
    ("scenario", "raised"),
    [("fault", signal.SIGSEGV), ("abort", signal.SIGABRT), ("overflow", signal.SIGSEGV)],
)
def test_a_crash_gets_last_words(run, scenario, raised):
    if run.sanitize:
        pytest.skip("a sanitizer ends the program first")
    run(run.program("signalled"), scenario, options=RARELY, status=-raised)
    check_ending(run, "signal", raised.name)


@pytest.mark.parametrize(
    ("scenario", "status", "ending"),
    [
        ("handler_exits", 42, ("finished", "SIGTERM", 1)),
        ("late_handler", 42, ("finished", "SIGTERM", 2)),
        ("polite_handler", 42, ("finished", "SIGTERM", 2)),
        ("handler_returns", 0, ("finished", "SIGTERM", 1)),
    ],
)
def test_the_programs_own_handler_decides(run, scenario, status, ending):
    if "thread" in run.sanitize and scenario == "handler_exits":
        pytest.skip("ThreadSanitizer objects to the program's exit from a handler")
    with run.start(run.program("signalled"), scenario, options=RARELY) as program:
        program.stdout.readline()
        program.terminate()
        assert program.wait(60) == status
    check_ending(run, *ending)
    assert "The run did not finish" in top(run)


@pytest.mark.parametrize(
    ("scenario", "output"),
    [("ignores", ""), ("child_is_signalled", "15\n"), ("main_thread_exits", "")],
)
def test_what_would_not_end_the_run_does_not(run, scenario, output):
    if run.sanitize and scenario == "main_thread_exits":
        pytest.skip("sanitizers have threads of their own")
    assert run(run.program("signalled"), scenario, options=RARELY).stdout == output
    check_ending(run, "finished")


@pytest.mark.parametrize("seed", range(KILLS))
def test_a_kill_at_any_moment_leaves_a_snapshot_and_no_process(run, seed):
    """With one arena, the helper needs the very lock of malloc that the signal may interrupt."""
    choice = random.Random(seed)
    sent = choice.choice([signal.SIGKILL, signal.SIGTERM, signal.SIGINT])
    arenas = {"MALLOC_ARENA_MAX": choice.choice(["1", "8"])}
    options = "-log_live live -log_live_interval 0.001 -log_view ::tree"
    with run.start(run.program("signalled"), "churn", options=options, env=arenas) as program:
        program.stdout.readline()
        wait_until(lambda: any(state["threads"][1:] for state in states(run)))
        wait_until(lambda: calls_saved(run, "Thread"))
        time.sleep(choice.random() / 20)  # the random moment
        program.send_signal(sent)
        assert program.wait(60) == -sent
    profile, warnings = merged(run)
    # The threads follow the main one from stage to stage.
    assert sum(row["count"]["sum"] for key, row in profile.events.items() if key[1] == "Thread") > 0
    assert "The run did not finish" in warnings
    assert "left out" not in warnings


def test_no_snapshot_is_begun_just_after_last_words(run):
    """The end of the process would cut it short, and leave its temporary file."""
    taken = set()

    def is_written_again():
        taken.update(state["taken"] for state in states(run) if state["ending"] == "signal")
        return max(taken, default=0) > sent + 2

    with run.start(run.program("signalled"), "handler_lingers", options=OFTEN) as program:
        program.stdout.readline()
        sent = time.time()
        program.terminate()
        wait_until(is_written_again)
        program.kill()
    # One that was under way can already have the words.
    assert len([moment for moment in taken if moment <= sent + 2]) <= 2


def test_an_exit_does_not_overtake_a_fault(run):
    if run.sanitize:
        pytest.skip("a sanitizer ends the program first")
    (run.folder / "stalled").touch()
    command = run.program("signalled"), "exit_during_a_fault"
    run(*command, options=RARELY, env=run.preloading("failing_disk"), status=-signal.SIGSEGV)


def test_a_fault_replaces_a_signal_that_was_left_by_longjmp(run):
    if run.sanitize:
        pytest.skip("a sanitizer ends the program first")
    run(run.program("signalled"), "jump_and_fault", options=RARELY, status=-signal.SIGSEGV)
    check_ending(run, "signal", "SIGSEGV")


def test_a_job_that_runs_is_preferred_to_a_later_one_that_has_finished(run):
    with run.start(run.program("signalled"), "wait", options=OFTEN):
        wait_until(lambda: "Wait" in top(run))
        run(run.program("alone"), "plain", options=OFTEN)
        assert top(run).startswith("signalled")


def until_told(run):
    return run.start(
        run.program("signalled"), "until_told", options=OFTEN, env=run.preloading("failing_disk")
    )


def warnings_at_the_end(run, program):
    (run.folder / "go").touch()
    errors = program.communicate(timeout=60)[1]
    assert program.returncode == 0
    return errors.splitlines()


def test_a_full_disk_gives_one_warning_and_keeps_the_last_snapshot(run):
    with until_told(run) as program:
        wait_until(lambda: calls_saved(run, "Work"))
        (run.folder / "full").touch()
        wait_until((run.folder / "refused").exists)
        [warning] = warnings_at_the_end(run, program)
    assert "No space left on device" in warning
    assert len(list(run.folder.glob("live/*"))) == 1
    check_ending(run, "none")


def test_a_folder_that_vanishes_gives_one_warning(run):
    with until_told(run) as program:
        wait_until(lambda: states(run))
        (run.folder / "live").rename(run.folder / "moved")
        [warning] = warnings_at_the_end(run, program)
    assert "No such file or directory" in warning


def test_a_stalled_file_system_holds_up_neither_the_run_nor_its_end(run):
    (run.folder / "stalled").touch()
    with until_told(run) as program:
        [warning] = warnings_at_the_end(run, program)
    assert "the file system is slow" in warning


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("-log_live /proc/live", "cannot keep the snapshots in '/proc/live'"),
        ("-log_live", "-log_live needs a value"),
        ("-log_live live -log_live_interval 0", "takes from 0.001 to"),
        ("-log_live live -log_live_interval soon", "takes a number"),
    ],
)
def test_bad_options_give_one_warning(run, options, cause):
    [warning] = run(run.program("alone"), "plain", options=options).stderr.splitlines()
    assert cause in warning


def test_earlier_jobs_are_kept_apart(run):
    """The last two have the same launcher, as two programs of one script do."""
    launch = {"PMIX_RANK": "0", "PMIX_NAMESPACE": "a", "SLURM_STEP_NUM_TASKS": "1"}
    for scenario, environment in (("plain", {}), ("objects", launch), ("flops_first", launch)):
        run(run.program("alone"), scenario, options=RARELY, env=environment)
    assert len(states(run)) == 3
    last, warnings = merged(run)
    assert (last.events, last.whole["total"]["flops"]["sum"]) == ({}, 1500)
    assert "it holds 3 jobs" in warnings
    assert merged(run, "--log", 1)[0].sums("flops") == {"Work": 1500}


def test_a_damaged_snapshot_is_named_and_the_rest_is_read(run):
    for rank in range(3):
        launch = {"PMIX_RANK": str(rank), "PMIX_NAMESPACE": "a", "SLURM_STEP_NUM_TASKS": "4"}
        run(run.program("alone"), "plain", options="-log_live live", env=launch)
    first, second, _ = sorted(run.folder.glob("live/*"))
    shutil.copy(first, run.folder / "live/notes.json")
    second.write_text(second.read_text()[:100])
    profile, warnings = merged(run)
    assert profile.sums("flops") == {"Work": 3000}
    assert f"{second.name} is left out" in warnings
    assert "2 ranks (1, 3) are missing" in warnings
    assert "2 ranks (1, 3) are missing" in top(run)


@pytest.mark.parametrize("command", ["view", "top"])
def test_a_folder_without_snapshots_is_refused(run, command):
    assert "holds no snapshots" in run.flopwatch(command, ".", status=2).stderr
