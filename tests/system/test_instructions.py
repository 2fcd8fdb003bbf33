"""The hot path's length. callgrind's counts repeat exactly, so nothing here is timed."""

import platform
import re
import shutil

import pytest

CALLS = 10_000
TREE = "-log_view :/dev/null:tree"
CLOCK = {"FLOPWATCH_CLOCK": "processor"}

pytestmark = pytest.mark.skipif(
    platform.machine() != "x86_64" or not shutil.which("valgrind"),
    reason="needs x86-64 and Valgrind",
)


def instructions(run, function, *command, before=(), options=None):
    count = "valgrind", "--tool=callgrind", f"--toggle-collect={function}"
    result = run(*before, *count, *command, options=options, env=CLOCK)
    return int(re.search(r"Collected : (\d+)", result.stderr)[1]) // CALLS


# The limits are a twentieth above what GCC 12 gives. The budget's is a tenth above, since it has
# some work for each tick of a real clock.
@pytest.mark.parametrize(
    ("loop", "arguments", "options", "most"),
    [
        ("empty_pairs", (), "", 8),
        ("empty_pairs", (), "-log_view :/dev/null", 68),
        ("empty_pairs", (), TREE, 68),
        ("empty_pairs", ("beside a thread",), TREE, 68),
        ("under_several_parents", (), TREE, 69),
        ("pairs_with_flops", (), f"{TREE} -log_live live", 85),
        ("empty_pairs", (), f"{TREE} -log_overhead 0.001", 74),
        ("empty_pairs", (), "-log_timeline timeline", 216),
    ],
)
def test_instructions_per_pair(run, loop, arguments, options, most):
    program = run.program("counted_pairs")
    assert 0 < instructions(run, loop, program, *arguments, options=options) <= most


@pytest.fixture(scope="module")
def counted_calls(run_once):
    if not (run_once.build / "lib/libflopwatch_run.so").exists() or not run_once.mpicc:
        pytest.skip("needs MPI and the command")
    return run_once.compile("unmodified/counted_calls.c", "-O2")


# These also depend on how MPI was compiled, so the limits are a tenth above.
@pytest.mark.parametrize(
    ("call", "budget", "most"),
    [
        ("sendrecv", 1, 410),
        ("allreduce", 1, 235),
        ("testany", 1, 215),
        ("testany", 0, 215),
        ("testany", 0.001, 155),
    ],
)
def test_instructions_that_run_adds_to_a_call_of_mpi(run, counted_calls, call, budget, most):
    under_run = run.program("flopwatch"), "run", "-o", "/dev/null", "-log_overhead", budget, "--"
    alone = instructions(run, "repeat", counted_calls, call)
    assert 0 < instructions(run, "repeat", counted_calls, call, before=under_run) - alone <= most
