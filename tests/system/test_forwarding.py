"""Passing events on to PerfStubs, NVTX and MPE."""

import pytest

from report import Report

TIMERS = [
    *["initialize", "create Main Stage", "start Main Stage", "create S", "start S"],
    *["create A", "start A", "stop A", "stop S"],
    *["start A", "create B", "start B", "stop B", "stop A", "start B", "stop B"],
    *["thread", "start B", "stop B"],
    *["start A", "stop A", "stop Main Stage", "start A", "stop A", "finalize"],
]

RANGES = [
    *["start A", "start A", "stop", "stop"],
    *["start A", "start B", "stop", "stop", "start B", "stop"],
    *["start B", "stop", "start A", "stop"],
]


def but_the_stray_end(warnings):
    return [line for line in warnings.splitlines() if "no recorded begin" not in line]


@pytest.mark.parametrize(
    ("options", "env", "lines"),
    [
        ("-log_perfstubs", {}, TIMERS),
        ("", {"TAU_EXEC_PATH": "x"}, TIMERS),
        ("-log_perfstubs 0", {"TAU_EXEC_PATH": "x"}, []),
        ("", {}, []),
    ],
)
def test_a_perfstubs_tool_gets_timers_that_nest(run, options, env, lines):
    result = run(
        run.program("forwarded"), options=options, env=run.preloading("printing_tool") | env
    )
    assert result.stdout.splitlines() == lines
    assert but_the_stray_end(result.stderr) == []


def test_a_missing_tool_or_function_is_a_warning(run):
    result = run(run.program("forwarded"), "-log_view", env={"TAU_EXEC_PATH": "x"})
    assert Report(result.stdout)["B"].count == 2
    assert ["no PerfStubs tool is loaded" in line for line in but_the_stray_end(result.stderr)] == [
        True
    ]

    result = run(run.program("forwarded"), "-log_perfstubs", env=run.preloading("least_tool"))
    assert result.stdout.splitlines() == [
        line for line in TIMERS if line not in ("thread", "finalize")
    ]
    assert "has no ps_tool_finalize" in result.stderr


def test_no_timer_overlaps_those_that_tau_has_for_main_and_mpi_finalize(run):
    if not run.program("ranks").exists():
        pytest.skip("needs MPI")
    env = run.preloading("tau_like_tool")
    env["ASAN_OPTIONS"] += ":detect_leaks=0"
    assert run(
        run.program("ranks"), "left_open", "-log_perfstubs", env=env
    ).stdout.splitlines() == [
        *["initialize", "create Open", "start Open", "stop Open", "finalize", "start MPI_Finalize"]
    ]


def test_tau_gets_each_threads_timers_in_a_task_where_none_of_its_own_can_overlap(run):
    result = run(run.program("forwarded"), "-log_perfstubs", env=run.preloading("tool_with_tasks"))
    lines = [line for line in result.stdout.splitlines() if line.startswith(("start", "stop"))]
    timers, tasks = zip(*(line.rsplit(" in ", 1) for line in lines), strict=True)
    assert list(timers) == [line for line in TIMERS if line.startswith(("start", "stop"))]
    assert "".join(tasks) == 11 * "1" + 2 * "2" + 5 * "1"


@pytest.mark.parametrize("options", ["", "-log_perfstubs"])
def test_our_own_tool_counts_nothing_twice(run, options):
    command = run.program("forwarded"), "as_client", "-log_view"
    result = run(*command, options=options, env=run.preloading("flopwatch_perfstubs"))
    counts = {key: row.count for key, row in Report(result.stdout).rows.items()}
    main = "Main Stage"
    assert counts == {("S", "A"): 1, (main, "A"): 3, (main, "B"): 3, (main, "Timer"): 1}
    assert but_the_stray_end(result.stderr) == []


@pytest.mark.parametrize(
    ("options", "env", "lines"),
    [
        ("-log_nvtx", {}, RANGES),
        ("", {"NSYS_PROFILING_SESSION_ID": "1"}, RANGES),
        ("-log_nvtx no", {"NSYS_PROFILING_SESSION_ID": "1"}, []),
        ("-log_view :a", {}, []),
    ],
)
def test_an_injected_nvtx_tool_gets_the_ranges(run, options, env, lines):
    tool = run.build / "lib/libnvtx_tool.so"
    if not tool.exists():
        pytest.skip("needs NVTX's headers")
    result = run(
        run.program("forwarded"), options=options, env={"NVTX_INJECTION64_PATH": str(tool)} | env
    )
    assert result.stdout.splitlines() == lines


def test_without_mpe_the_option_points_to_the_timeline(run):
    assert "-log_timeline" in run(run.program("forwarded"), "-log_mpe").stderr.splitlines()[0]


def mpe_calls(run, *ranks):
    if not run.program("with_mpe").exists():
        pytest.skip("needs MPI")
    result = run.job(*([run.program("with_mpe"), *arguments] for arguments in ranks))
    calls = [[line[2:] for line in result.stdout.splitlines() if line[0] == rank] for rank in "01"]
    return calls, result.stderr


def test_mpe_states_mean_the_same_on_all_ranks(run):
    (first, second), warnings = mpe_calls(run, ["options", "-log_mpe", "run.clog2"], ["options"])
    _, start, end, name = first[1].split()
    assert (name, first[2:4]) == ("A", [f"event {start}", f"event {end}"])
    assert (first[0], first[7:], warnings) == ("init", ["finish run"], "")
    assert second[1:7] == first[4:7] + first[1:4]


def test_only_rank_0_can_ask_for_mpe(run):
    assert mpe_calls(run, ["options"], ["options", "-log_mpe"]) == ([[], []], "")


@pytest.mark.parametrize(("scenario", "name"), [("calls", "dumped"), ("own_mpe", "own")])
def test_mpe_is_finished_once_by_whoever_started_it(run, scenario, name):
    (first, _), warnings = mpe_calls(run, [scenario], [scenario])
    assert (first[0], first[7:], warnings) == ("init", [f"finish {name}"], "")


def test_mpe_is_not_given_a_file_that_would_end_the_job(run):
    (first, _), warnings = mpe_calls(run, *2 * [["options", "-log_mpe", "no/such/folder"]])
    assert "cannot write MPE's log to 'no/such/folder.clog2'" in warnings
    assert f"'{first[-1].removeprefix('finish ')}.clog2'" in warnings.split("it goes to")[1]
