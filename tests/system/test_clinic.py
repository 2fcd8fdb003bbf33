"""The rules, on stored profiles of the clinic's programs. `clinic.py --store` makes those anew."""

import json
import sys
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).parents[2] / "clinic"))
from cases import HEALTHY, PLANTED
from clinic import is_right

pytestmark = pytest.mark.without_mpi


@pytest.mark.parametrize("case", PLANTED + HEALTHY, ids=lambda case: case.name)
def test_the_first_finding_names_the_cause_and_no_second_is_counted_twice(run, case):
    profile = run.source / f"tests/samples/clinic/{case.name}.json.gz"
    analysis = json.loads(run.flopwatch("view", profile, "-f", "analysis").stdout)
    assert is_right(case, analysis), analysis["findings"]
    stakes = [finding["seconds"] or 0 for finding in analysis["findings"]]
    assert sum(stakes) <= analysis["seconds"]


def test_one_ranks_small_writes_are_not_also_counted_as_serial(run):
    profile = run.source / "tests/samples/clinic/flushed_lines.json.gz"
    small, serial = json.loads(run.flopwatch("view", profile, "-f", "analysis").stdout)["findings"]
    assert small["line"].startswith("flushed_lines.cpp:")
    assert (serial["id"], serial["seconds"]) == ("serial-io", None)
