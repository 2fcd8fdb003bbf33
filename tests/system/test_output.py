"""A report reaches its place, or else the user."""

import os

import pytest

from report import TITLE, Report


@pytest.fixture
def alone(run):
    return lambda *words, **keywords: run(run.program("alone"), *words, **keywords)


def test_the_command_line_overrides_the_environment(run, alone):
    result = alone("plain", "-log_view", ":second.txt", options="-log_view :first.txt")
    assert (result.stdout, result.stderr, run.files()) == ("", "", ["second.txt"])
    assert "-log_view :second.txt # (source: command line)" in run.read("second.txt")


def test_a_typo_is_answered_with_the_nearest_option(alone):
    assert "did you mean -log_view?" in alone("plain", "-log_veiw").stderr


def test_a_bare_name_is_a_file_that_a_later_run_replaces(run, alone):
    for _ in range(2):
        assert alone("plain", "-log_view", "log.txt").stderr == ""
    assert Report(run.read("log.txt"))["Work"].flops == 1500


def test_the_programs_input_is_not_taken_for_a_target(run, alone):
    (run.folder / "mesh.dat").write_text("precious")
    result = alone("plain", "-log_view", "mesh.dat")
    assert run.read("mesh.dat") == "precious"
    assert "put ':' before its name" in result.stderr
    assert TITLE in result.stdout


def test_the_programs_result_is_not_replaced_either(run, alone):
    assert TITLE in alone("writes_result", "-log_view", "result.dat").stderr
    assert run.read("result.dat") == "precious"


def test_a_file_that_took_the_place_of_standard_output_is_left_alone(run, alone):
    assert TITLE in alone("closes_stdout", options="-log_view").stderr
    assert run.read("result.dat") == "precious"


def test_a_view_does_not_alter_the_next(run, alone):
    final = Report(alone("two_views", options="-log_view").stdout)
    assert Report(run.read("a.txt")).rows == Report(run.read("b.txt")).rows == final.rows


def test_a_bad_target_is_found_at_start_up(alone):
    result = alone("exit_while_open", options="-log_view :missing/log.txt", status=3)
    warning = result.stderr.splitlines()[0]
    assert "missing/log.txt" in warning
    assert "No such file or directory; unless that changes" in warning
    assert TITLE in result.stdout


def test_a_target_may_appear_or_vanish_during_the_run(run, alone):
    (run.folder / "vanishing").mkdir()
    result = alone("change_surroundings", options="-log_view :vanishing/a,:appearing/b,:here")
    assert Report(result.stderr)["Work"].flops == 1500
    assert TITLE in run.read("appearing/b")
    assert TITLE in run.read("here")


def test_a_profile_that_cannot_be_written_is_rescued_as_a_file(run, alone):
    assert "the profile is saved in" in alone("plain", options="-log_view :missing/run.json").stderr
    assert run.files() == ["run.json"]


def test_a_full_disk_sends_the_report_to_standard_error(alone):
    result = alone("plain", options="-log_view :/dev/full")
    assert "No space left" in result.stderr
    assert Report(result.stderr)["Work"].flops == 1500


def test_a_failed_write_keeps_the_old_file_and_raises_no_signal(run, alone):
    (run.folder / "log.txt").write_text("old")
    assert TITLE in alone("file_size_limit", options="-log_view :log.txt").stderr
    assert (run.files(), run.read("log.txt")) == (["log.txt"], "old")


def test_a_closed_pipe_does_not_kill_the_program(alone):
    reading, writing = os.pipe()
    os.close(reading)
    assert TITLE in alone("plain", options="-log_view", stdout=writing).stderr
    os.close(writing)


@pytest.mark.parametrize("target", ["", ":/dev/stdout", ":output.txt"])
def test_the_programs_own_output_stays_and_comes_first(run, alone, target):
    with (run.folder / "output.txt").open("w") as output:
        alone("talks", options=f"-log_view {target}", stdout=output)
    assert run.read("output.txt").startswith("the program's own line\n***")


@pytest.mark.parametrize(
    ("launcher", "name"),
    [
        ({"PMI_RANK": "3"}, "log.txt.3"),
        ({"SLURM_PROCID": "2", "SLURM_STEP_NUM_TASKS": "4"}, "log.txt.2"),
        ({"SLURM_PROCID": "0"}, "log.txt"),
        ({"SLURM_PROCID": "0", "SLURM_STEP_NUM_TASKS": "1", "PMIX_RANK": "0"}, "log.txt"),
        ({"SLURM_PROCID": "0", "SLURM_STEP_NUM_TASKS": "4", "SLURM_PTY_PORT": "1"}, "log.txt"),
        ({"SLURM_PROCID": "0", "SLURM_PTY_PORT": "1", "OMPI_COMM_WORLD_RANK": "2"}, "log.txt.2"),
    ],
)
def test_a_launchers_rank_goes_into_the_name(run, alone, launcher, name):
    alone("plain", options="-log_view :log.txt", env=launcher)
    assert run.files() == [name]
