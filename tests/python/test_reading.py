import html
import json
import pickle
from pathlib import Path

import pytest

import flopwatch

SAMPLES = Path(__file__).parents[1] / "samples"


def event(profile, name):
    return next(row for row in profile.events if row["name"] == name)


def test_a_saved_profile():
    profile = flopwatch.load(SAMPLES / "uneven.json")
    saved = json.loads((SAMPLES / "uneven.json").read_text())
    assert [row["time"] for row in profile.events] == [row["time"] for row in saved["events"]]
    assert event(profile, "VecDot")["sends"]["sum"] == 0
    assert ("Main Stage", "Solve", "CGSolve") in [node["path"] for node in profile.tree]
    assert profile.findings[0]["what"] in " ".join(profile.report("findings").split())
    assert [(each["id"], each["ranks"]) for each in profile.findings] == [("uneven-work", [1])]
    assert pickle.loads(pickle.dumps(profile)).events == profile.events
    assert repr(profile).startswith("<flopwatch.Profile: poisson on 2 ranks")
    assert html.escape(profile.report("html")) in profile._repr_html_()


def test_what_a_log_lacks_is_none_or_refused():
    profile = flopwatch.load(SAMPLES / "uneven.txt")
    assert (event(profile, "MatMult")["sends"]["sum"], profile.tree) == (None, [])
    with pytest.raises(ValueError, match="no call tree"):
        profile.report("tree")
    with pytest.raises(ValueError, match="each rank's own figures"):
        profile.to_dataframe(per_rank=True)


def test_a_killed_job_says_so():
    with pytest.warns(UserWarning, match="live1"):
        assert flopwatch.load(SAMPLES / "live1").events


def test_bad_input(tmp_path):
    with pytest.raises(FileNotFoundError):
        flopwatch.load(tmp_path / "absent")
    with pytest.raises(ValueError, match=r"test_reading\.py"):
        flopwatch.load(__file__)


def test_data_frames():
    profile = flopwatch.load(SAMPLES / "uneven.json")
    whole = profile.to_dataframe().set_index(["stage", "name"])
    assert whole["time.max"]["Solve", "MatMult"] == event(profile, "MatMult")["time"]["max"]
    by_rank = profile.to_dataframe(per_rank=True).groupby(["stage", "name"])
    assert by_rank["flops"].sum().to_dict() == whole["flops.sum"].to_dict()
    assert len(profile.to_dataframe("tree")) == len(profile.tree)


def test_a_large_tree_is_read_from_its_columns(tmp_path):
    saved = json.loads((SAMPLES / "uneven.json").read_text())
    depth = 2050
    saved |= {"tree": [], "tree_is_summed": True}
    saved["tree_columns"] = {
        "parent": [None, *range(depth - 1)],
        "kind": [0] + [1] * (depth - 1),
        "name": [0] * depth,
        "ranks": [2] * depth,
        "first_rank": [0] * depth,
        "count": {"spreads": [3] * depth},
        "time": {"nodes": [1], "spreads": [[1, 5, 6, 1, 0]]},
    }
    (tmp_path / "run.json").write_text(json.dumps(saved))
    profile = flopwatch.load(tmp_path / "run.json")
    node = profile.tree[1]
    assert len(profile.tree) == depth
    assert node["path"] == ("Main Stage", saved["event_names"][0]["name"])
    assert node["time"] == {"min": 1, "mean": 3, "max": 5, "sum": 6, "min_rank": 1, "max_rank": 0}
    assert (node["count"]["sum"], profile.tree[2]["time"]["sum"]) == (6, 0)
    with pytest.raises(ValueError, match="each rank's own figures"):
        profile.to_dataframe("tree", per_rank=True)


def test_sampled_functions_and_stacks():
    profile = flopwatch.load(SAMPLES / "sampled.json")
    spin = next(row for row in profile.functions if row["name"] == "spin")
    assert (spin["line"], spin["callers"][0]["name"]) == (12, "relax_cells")
    path = "Main Stage", "main", "as_job", "solve", "relax_cells", "spin"
    assert profile.stacks[path] == pytest.approx(spin["own"], abs=1e-6)
    unsampled = flopwatch.load(SAMPLES / "uneven.json")
    assert (unsampled.functions, unsampled.stacks) == ([], {})
