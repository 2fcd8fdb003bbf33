"""Programs written for PETSc, against flopwatch and against the real thing."""

import re

import pytest

from real_petsc import build_against_petsc

OPTIONS = ["-log_view", ":/dev/null,:flame:ascii_flamegraph", "-log_threshold", "0", "-log_trace"]


def test_the_names_behave_as_petscs_should(run):
    run(run.program("petsc_names_tests"), env=run.without_leak_check)


def test_petsc_options_come_first(run):
    environment = run.without_leak_check | {"PETSC_OPTIONS": "-ksp_type cg -log_view :a -log dump"}
    result = run(run.program("random_calls"), 1, options="-log_view :b", env=environment)
    assert result.stderr == ""
    assert [name.split(".")[0] for name in run.files()] == ["b", "dump"]


@pytest.fixture(scope="module")
def against_petsc(run_once):
    return build_against_petsc(run_once, "random_calls.c")


@pytest.mark.parametrize("seed", range(20))
def test_random_calls_agree_with_petsc(run, against_petsc, seed):
    def outcome(program):
        lines = run(program, seed, *OPTIONS).stdout.splitlines()
        figures = [line for line in lines if line.startswith(("stage ", "all: "))]
        trace = [re.sub(r"\] \S+", "]", line) for line in lines if " Event " in line]
        paths = {line.rsplit(" ", 1)[0] for line in run.read("flame").splitlines()}
        return figures, trace, paths

    ours, theirs = outcome(run.program("random_calls")), outcome(against_petsc)
    assert len(ours[1]) > 100
    assert ours[0] == theirs[0]
    assert ours[1] == theirs[1]
    assert ours[2] == theirs[2]
