"""-log_sample in a linked program. These also run under the sanitizers."""

import json

from sampled import stacks
from saved import Saved


def test_functions_stand_below_the_stage_and_event_and_add_up_to_the_run(run):
    run(run.program("sampled"), options="-log_sample -log_view :run.json")
    found = stacks(run)
    assert any(path.startswith("Solve;KSPSolve;") for path in found)
    of_main = sum(time for path, time in found.items() if not path.startswith("Other threads"))
    total = Saved(run.folder / "run.json").whole["total"]["time"]["sum"]
    assert abs(of_main - 1e6 * total) <= 100
    if "thread" not in run.sanitize:  # which holds signals back until a call that it knows
        assert any(path.startswith("Solve;KSPSolve;main;relax_cells") for path in found)
        assert any(
            path.startswith("Other threads;Solve;KSPSolve;") and ";help_out" in path
            for path in found
        )


def test_it_is_off_unless_an_option_or_a_format_asks_for_it(run):
    run(run.program("alone"), "plain", options="-log_view :run.json")
    assert "sampled_stacks" not in json.loads(run.read("run.json"))
    assert "no sampled stacks" in run.flopwatch("view", "run.json", "-f", "stacks", status=2).stderr
    output = run(run.program("alone"), "plain", options="-log_view ::functions").stdout
    assert output.startswith("Sampled functions")
