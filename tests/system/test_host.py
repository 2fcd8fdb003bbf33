"""flopwatch never harms the program, whatever that does."""

import shutil
import signal

import pytest

from live import states, wait_until
from report import Report


@pytest.fixture
def alone(run):
    def play(scenario, options="-log_view", **keywords):
        return run(run.program("alone"), scenario, options=options, **keywords)

    return play


@pytest.mark.parametrize("scenario", ["plain", "stray_end", "two_views"])
def test_without_options_nothing_is_printed_or_written(run, alone, scenario):
    result = alone(scenario, options=None)
    assert (result.stdout, result.stderr, run.files()) == ("", "", [])


def test_a_process_that_makes_no_call_writes_nothing(alone):
    assert alone("no_call").stdout == ""


def test_any_call_may_come_first(alone):
    assert Report(alone("flops_first").stdout).total("Flops") == 1500


def test_calls_before_and_after_main_count(run):
    report = Report(run(run.program("static_lifetime"), options="-log_view").stdout)
    flops = {event: report[event].flops for event in report.events}
    assert flops == {"Constructor": 1, "Main": 2, "Destructor": 4, "Unloading": 8}


def test_exit_with_an_event_open_marks_it_and_keeps_the_status(alone):
    report = Report(alone("exit_while_open", status=3).stdout)
    assert report["Open"].count == 1
    assert report.section("Unfinished events")["Main Stage", "Open"] == ["1", "0"]


def test_a_finish_writes_once(alone):
    assert Report(alone("finish_early").stdout).events == ["Work"]


def test_misuse_draws_one_warning_and_is_counted(alone):
    result = alone("stray_end")
    assert result.stderr.count("\n") == 1
    assert "'Stray'" in result.stderr
    assert "2 times: event 'Stray'" in result.stdout


def test_misuse_is_fatal_when_strict(alone):
    result = alone("stray_end", options="-log_strict", status=-signal.SIGABRT)
    assert "'Stray'" in result.stderr
    assert "-log_strict" in result.stderr


def test_forked_children_neither_hang_nor_report(run, alone):
    if "address" in run.sanitize:
        pytest.skip("AddressSanitizer's own allocator can be locked at the moment of a fork")
    report = Report(alone("fork").stdout)
    assert report.events == ["Busy", "Parent"]


def test_a_child_that_calls_init_gets_a_file_of_its_own(run, alone):
    may_start_threads = {"TSAN_OPTIONS": "die_after_fork=0"}
    alone(
        "fork_and_init",
        options="-log_view :log.txt",
        env=run.without_leak_check | may_start_threads,
    )
    parents, childs = run.files()
    assert Report(run.read(parents)).events == ["Parent"]
    assert Report(run.read(childs)).events == ["Child"]
    assert childs.startswith("log.txt.pid")


def test_dlclose_loses_nothing(run):
    plugin = run.build / "lib" / "libplugin.so"
    report = Report(run(run.program("plugin_host"), plugin, options="-log_view").stdout)
    assert (report["Plugin"].count, report["Plugin"].flops) == (2, 2000)


def test_thousands_of_threads_share_a_few_slots(alone):
    report = Report(alone("thousands_of_threads").stdout)
    assert (report["Brief"].count, report["Brief"].flops) == (3000, 6000)
    assert report["Farewell"].count == 3000
    if "Balance" in report.text:
        assert int(report.section("Balance")["Main Stage", "Brief"][-2]) <= 3


def test_threads_may_still_record_at_exit(alone):
    for _ in range(10):
        assert Report(alone("threads_at_exit").stdout)["Busy"].count >= 2


def test_another_thread_may_call_exit(alone):
    report = Report(alone("exit_on_another_thread").stdout)
    assert report["Work"].flops == 1500
    assert "Multiple stages" not in report.text


@pytest.mark.parametrize("scenario", ["exit_in_callback", "stuck_in_callback"])
def test_a_callback_that_never_returns_loses_no_report(alone, scenario):
    assert Report(alone(scenario).stdout)["Work"].flops == 1500


def test_an_openmp_region_gives_its_event_all_its_flops(run):
    if not run.program("openmp").exists():
        pytest.skip("not built with OpenMP")
    report = Report(run(run.program("openmp"), options="-log_view").stdout)
    figures = {event: (row.count, row.flops) for (_, event), row in report.rows.items()}
    assert figures == {"Bare": (5, 20), "Outer": (5, 200), "Inner": (20, 200)}
    assert report.total("Flops") == 220


def test_a_decimal_comma_stays_the_programs_own(run, alone):
    if not shutil.which("localedef"):
        pytest.skip("localedef is not installed")
    run("localedef", "-i", "de_DE", "-f", "UTF-8", run.folder / "de_DE.UTF-8")
    german = {"LOCPATH": str(run.folder), "LC_ALL": "de_DE.UTF-8"}
    output = alone("locale", env=german | run.without_leak_check).stdout
    assert " 1.50e+03 " in output
    assert output.endswith("\n0,5\n")


def test_a_handler_may_exit_while_the_allocator_is_locked(run, alone):
    if run.sanitize:
        pytest.skip("a sanitizer has its own allocator")
    assert alone("exit_inside_malloc", options=None, status=3).stdout == ""
    assert Report(alone("exit_inside_malloc", status=3).stdout)["Work"].flops == 1500


def test_files_that_take_our_descriptors_hold_only_what_the_program_wrote(run, alone):
    alone("reuse_descriptors", options="-log_trace trace -log_timeline tl")
    assert [run.read(str(name)) for name in range(8)] == 8 * ["precious"]
    assert "Event begin: After" in run.read("trace.0")


def test_the_program_gets_the_descriptors_that_it_would_get_anyway(alone):
    recorded = alone("first_free_descriptor", options="-log_trace trace -log_timeline tl")
    assert recorded.stdout == alone("first_free_descriptor", options=None).stdout


def test_helpers_take_no_descriptor_even_for_a_moment(run, alone):
    options = "-log_live live -log_live_interval 0.01 -log_timeline tl -log_sample"
    assert alone("reopen_descriptors", options=options).stderr == ""
    (snapshot,) = (run.folder / "live").iterdir()
    assert '"Work"' in snapshot.read_text()


def test_floating_point_traps_do_not_fire(alone):
    assert Report(alone("floating_point_traps").stdout)["Work"].count == 2


def test_the_system_clock_can_be_chosen(alone):
    report = Report(alone("plain", env={"FLOPWATCH_CLOCK": "system"}).stdout)
    assert report["Work"].flops == 1500
    assert "Clock: clock_gettime" in report.text


def test_live_snapshots_beside_busy_threads(run):
    """For the sanitizers, whose builds may lack the command."""
    options = "-log_live live -log_live_interval 0.001 -log_view ::tree"
    with run.start(run.program("signalled"), "churn", options=options) as program:
        wait_until(lambda: any(state["taken"] > state["started"] + 0.3 for state in states(run)))
        program.terminate()
        assert program.communicate(timeout=60)[1] == ""
        assert program.returncode == -15
