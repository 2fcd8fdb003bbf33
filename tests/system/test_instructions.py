"""The hot path's length. callgrind's counts repeat exactly, so nothing here is timed."""

import platform
import re
import shutil

import pytest

PAIRS = 10_000
TREE = "-log_view :/dev/null:tree"

pytestmark = pytest.mark.skipif(
    platform.machine() != "x86_64" or not shutil.which("valgrind"),
    reason="needs x86-64 and Valgrind",
)


# The limits are a twentieth above what GCC 12 gives.
@pytest.mark.parametrize(
    ("loop", "options", "most"),
    [
        ("empty_pairs", "", 8),
        ("empty_pairs", "-log_view :/dev/null", 159),
        ("pairs_with_flops", "-log_view :/dev/null", 195),
        ("empty_pairs", TREE, 216),
        ("pairs_with_flops", f"{TREE} -log_live live", 264),
        ("empty_pairs", "-log_timeline timeline", 216),
    ],
)
def test_instructions_per_pair(run, loop, options, most):
    count = "valgrind", "--tool=callgrind", f"--toggle-collect={loop}"
    clock = {"FLOPWATCH_CLOCK": "processor"}
    result = run(*count, run.program("counted_pairs"), options=options, env=clock)
    assert 0 < int(re.search(r"Collected : (\d+)", result.stderr)[1]) // PAIRS <= most
