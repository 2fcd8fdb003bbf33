"""One report for the job, and never a hang."""

import re

import pytest

from report import TITLE, Report


@pytest.fixture
def ranks(run):
    return lambda *words: [run.program("ranks"), *words]


@pytest.mark.parametrize("threading", ["single", "multiple"])
def test_mpi_calls_are_counted_exactly(run, threading):
    result = run.job(*2 * [[run.program("mpi_tests"), threading]])
    assert result.stdout.count("[  PASSED  ]") == 2


@pytest.mark.parametrize("size", [1, 2, 3])
def test_the_job_gets_one_report(run, ranks, size):
    result = run.job(*size * [ranks("plain")], options="-log_view :log.txt")
    assert (result.stdout, result.stderr, run.files()) == ("", "", ["log.txt"])
    report = Report(run.read("log.txt"))
    assert (report.ranks, report.events, report.total("Flops")) == (size, ["Work"], 1000 * size)
    assert report["Work"].reductions == (1 if size > 1 else 0)


def test_ranks_with_names_of_their_own_merge_by_name(run, ranks):
    report = Report(run.job(*3 * [ranks("different_names")], options="-log_view").stdout)
    flops = {key: (row.flops, row.flop_ratio) for key, row in report.rows.items()}
    assert flops == {("S", "A"): (1, 1), ("T", "B"): (1000, 1), ("Own", "Only"): (500, 0)}
    only = report.section("Balance")["Own", "Only"]
    assert (only[0], only[4]) == ("1 of 3", "1")


def test_options_in_rank_zeros_environment_alone_give_the_same_report(run, ranks):
    rank = ranks("work_before_mpi")
    everywhere = Report(run.job(rank, rank, options="-log_view").stdout)
    root_only = Report(run.job(["env", "FLOPWATCH_OPTIONS=-log_view", *rank], rank).stdout)
    assert root_only.rows == everywhere.rows
    assert root_only.total("Flops") == 2020


def test_options_on_rank_zeros_command_line_alone_give_the_same_report(run, ranks):
    everywhere = Report(run.job(*2 * [ranks("plain", "-log_view")]).stdout)
    root_only = Report(run.job(ranks("plain", "-log_view"), ranks("plain")).stdout)
    assert (root_only.ranks, root_only.rows) == (2, everywhere.rows)


def test_options_on_another_rank_alone_give_that_ranks_report(run, ranks):
    run.job(ranks("plain"), ranks("plain", "-log_view", ":log.txt"))
    assert run.files() == ["log.txt.1"]
    assert "only rank 1 of a job of 2 ranks" in run.read("log.txt.1")


def test_without_options_the_job_is_silent(run, ranks):
    result = run.job(*2 * [ranks("work_before_mpi")])
    assert (result.stdout, result.stderr, run.files()) == ("", "", [])


def test_one_rank_speaks_of_bad_options(run, ranks):
    result = run.job(*2 * [ranks("plain")], options="-log_stict -log_view :missing/log.txt")
    assert result.stderr.count("did you mean") == 1
    assert result.stderr.count("unless that changes") == 1
    assert Report(result.stdout).ranks == 2


def test_views_in_mid_run(run, ranks):
    final = Report(run.job(*2 * [ranks("views")], options="-log_view").stdout)
    assert run.files() == ["job.txt", "rank.txt.0", "rank.txt.1"]
    assert [Report(run.read(name)).total("Flops") for name in run.files()] == [2000, 1000, 1000]
    assert (final.total("Flops"), final.total("MPI Msg Count")) == (4000, 0)


def test_views_from_several_threads_take_turns(run, ranks):
    assert run.job(*2 * [ranks("views_on_two_threads")], options="-log_view").stderr == ""
    assert Report(run.read("view.txt")).ranks == 2


def test_a_thread_that_may_not_call_mpi_views_only_its_rank(run, ranks):
    result = run.job(*2 * [ranks("view_on_a_worker")], options="-log_view")
    assert "may not be called from this thread" in result.stderr
    assert run.files() == ["view.txt.0", "view.txt.1"]


def test_a_scope_around_the_start_is_no_misuse(run, ranks):
    assert run.job(*2 * [ranks("scope_around_init", "-log_view", "-log_strict")]).stderr == ""


def test_a_recorded_start_of_mpi_is_an_event(run, ranks):
    report = Report(run.job(*2 * [ranks("work_before_mpi")], options="-log_view").stdout)
    assert report["MPI_Init_thread"].count == 1


def test_a_launchers_terminal_gets_no_colour(run, ranks):
    rank = ["env", "TERM=xterm", *ranks("plain")]
    overview = run.job(rank, rank, options="-log_view ::overview").stdout
    assert "Work" in overview
    assert "\x1b" not in overview


def test_every_rank_is_in_the_csv_whatever_the_budget_and_trees_merge_by_path(run, ranks):
    options = "-log_view :csv:ascii_csv,:flame:ascii_flamegraph -log_rank_budget 1 -log_threshold 0"
    run.job(*3 * [ranks("different_names")], options=options)
    rows = [line.split(",") for line in run.read("csv").splitlines() if ",Only," in line]
    assert [(row[2], row[8]) for row in rows] == [("0", "0."), ("1", "500."), ("2", "0.")]
    leaves = re.findall(r"^Main Stage;(\w+;\w+) ", run.read("flame"), re.MULTILINE)
    assert sorted(leaves) == ["Own;Only", "S;A", "T;B"]


@pytest.mark.parametrize("asking_rank", [0, 1])
def test_only_rank_zero_decides_on_barriers(run, ranks, asking_rank):
    both = [ranks("synchronised", "-log_view", "::ascii_info_detail") for _ in range(2)]
    both[asking_rank] = ["env", "FLOPWATCH_OPTIONS=-log_sync", *both[asking_rank]]
    variables = {}
    exec(run.job(*both).stdout, variables)
    for figures in variables["Stages"]["Main Stage"]["Work"].values():
        assert (figures["syncTime"] > 0, figures["numReductions"]) == (asking_rank == 0, 1)


def test_a_finish_on_one_rank_does_not_hang(run, ranks):
    report = Report(run.job(*2 * [ranks("finish_on_rank_zero")], options="-log_view").stdout)
    assert report.total("Flops") == 2000


def test_a_fresh_log_on_one_rank_does_not_hang(run, ranks):
    run.job(*2 * [ranks("restart_on_rank_one")], options="-log_view :log.txt")
    assert Report(run.read("log.txt")).events == ["Work"]
    assert Report(run.read("log.txt.1")).events == ["Second"]


def test_a_persistent_request_may_be_older_than_the_recording(run, ranks):
    report = Report(run.job(*2 * [ranks("persistent_before_recording")]).stdout)
    assert report.section("MPI traffic")["Main Stage", "Work"] == ["2", "8", "2", "8", "0", "0"]


def test_a_rank_that_throws_reaches_its_own_handler(run, ranks):
    result = run.job(*2 * [ranks("one_throws")], options="-log_view", status=None)
    assert result.returncode != 0
    assert run.read("message.txt") == "the program's own message"


def test_a_job_that_skips_finalize_still_leaves_reports(run, ranks):
    run.job(*2 * [ranks("no_finalize")], options="-log_view :log.txt", status=None)
    # The launcher may kill the second rank as soon as the first has gone.
    written = [name for name in run.files() if re.fullmatch(r"log\.txt\.[01]", name)]
    assert Report(run.read(written[0]))["Work"].flops == 1000


def test_mpi_that_never_starts_gives_a_report_all_the_same(run, ranks):
    result = run(*ranks("no_mpi"), options="-log_view")
    assert (Report(result.stdout).events, result.stderr) == (["Early"], "")


def test_bypassing_the_layer_draws_a_warning(run, ranks):
    result = run.job(*2 * [ranks("bypassed")], options="-log_view :log.txt")
    assert result.stderr.count("without passing through flopwatch's MPI layer") == 1
    assert run.files() == ["log.txt.0", "log.txt.1"]


def test_ranks_without_the_layer_do_not_overwrite_each_other(run):
    run.job(*2 * [[run.program("without_layer")]], options="-log_view :log.txt")
    assert run.files() == ["log.txt.0", "log.txt.1"]
    assert "MPI was not counted" in run.read("log.txt.1")


def test_per_rank_lets_only_some_programs_have_the_layer(run, ranks):
    options = "-log_view :log.txt -log_per_rank"
    run.job(ranks("local_work"), [run.program("without_layer")], options=options)
    assert [TITLE in run.read(name) for name in run.files()] == [True, True]


@pytest.fixture
def spied(run, ranks):
    if run.sanitize:
        pytest.skip("a sanitizer's library must be the first to be loaded")
    return lambda scenario: ["env", f"LD_PRELOAD={run.build}/lib/libspy.so", *ranks(scenario)]


def test_a_preloaded_tool_still_sees_the_calls(run, spied):
    output = run.job(*2 * [spied("plain")], options="-log_view :log.txt").stdout
    assert output.count("the other tool saw") == 2
    assert Report(run.read("log.txt"))["Work"].reductions == 1


def test_a_long_wait_for_other_ranks_is_explained(run, spied):
    (run.folder / "errors.txt").touch()
    root = ["sh", "-c", 'exec "$@" 2>errors.txt', "sh", *spied("late_view")]
    run.job(root, spied("late_view"), options="-log_view")
    assert "still waiting for other ranks" in run.read("errors.txt")


def test_a_rank_that_waits_for_the_others_sleeps(run, ranks):
    run.job(*2 * [ranks("finalize_last_on_rank_zero")], options="-log_view")
    assert run.files() == ["asleep"]


def test_a_reports_mpi_calls_are_few_and_do_not_depend_on_its_events(run, spied):
    def calls(scenario, options="-log_view :log.txt"):
        return re.findall(r"spied (\d+)", run.job(*2 * [spied(scenario)], options=options).stdout)

    # The roll call, the duplicate, four broadcasts of options, three passes at the end, the
    # profile's offer with its answer, and where it was saved.
    assert calls("local_work") == calls("many_events") == ["12", "12"]
    assert calls("local_work", "-log_view :log.txt -log_per_rank") == ["0", "0"]


def test_petsc_comm_world_confines_the_report(run):
    result = run.job(*3 * [[run.program("petsc_on_some_ranks"), "-log_view"]])
    report = Report(result.stdout)
    assert (report.ranks, report.total("Flops"), result.stderr) == (2, 2000, "")


def test_a_spawned_job_leaves_its_parents_report_alone(run, ranks):
    if run.mpi_family() != "openmpi":
        pytest.skip("Debian's MPICH cannot spawn")
    run.job(ranks("spawn"), options="-log_view :log.txt")
    parents, childrens = run.files()
    assert Report(run.read(parents)).events == ["Parent"]
    assert Report(run.read(childrens)).ranks == 2
