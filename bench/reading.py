"""Measures how fast an installed `flopwatch view` reads large inputs, and in how much memory."""

import argparse
import json
import random
import re
import subprocess
import tempfile
from pathlib import Path

from common import least_cost, verdict

SAMPLES = Path(__file__).parents[1] / "tests" / "samples"
RANKS, EVENTS = 1024, 500
LIVE_RANKS, LIVE_EVENTS = 10_000, 200


def write_job_output(path: Path, line: str) -> None:
    """A gigabyte of such lines, with a summary in the middle."""
    block = "".join(line.format(i, random.random()) for i in range(20_000)).encode()
    blocks = 10**9 // len(block) + 1
    with path.open("wb") as file:
        for written in range(blocks):
            file.write(block)
            if written == blocks // 2:
                file.write((SAMPLES / "uneven.txt").read_bytes())


def write_large_profile(path: Path) -> None:
    """Each event, and its node of the tree, has all of a solver's figures on every rank."""
    profile = json.loads((SAMPLES / "uneven.json").read_text())

    def widened(cell: dict[str, object]) -> dict[str, object]:
        columns = cell["per_rank"]
        assert isinstance(columns, dict)
        wide: dict[str, object] = {"rank": list(range(RANKS))}
        for name in columns.keys() - {"rank", "counters"}:
            value = columns[name][0]
            exact = isinstance(value, int)
            wide[name] = [value if exact else value * random.uniform(1, 2) for _ in range(RANKS)]
        return {**cell, "ranks": RANKS, "per_rank": wide}

    names = [f"Event{i}" for i in range(EVENTS)]
    row = next(row for row in profile["events"] if row["name"] == "MatMult")
    node = next(node for node in profile["tree"] if node["name"] == "MatMult")
    profile["run"]["job_size"] = RANKS
    profile["event_names"] = [{"name": name, "class": ""} for name in names]
    profile["total"] = widened(profile["total"])
    profile["stages"] = [widened(stage) for stage in profile["stages"]]
    profile["events"] = [widened({**row, "name": name}) for name in names]
    profile["tree"] = [widened(profile["tree"][0])]
    for name in names:
        profile["tree"].append(
            widened({**node, "id": len(profile["tree"]), "parent": 0, "name": name})
        )
    path.write_text(json.dumps(profile))


def write_live_folder(command: Path, folder: Path) -> None:
    """Copies of one snapshot, with more events."""
    snapshot = json.loads(min(SAMPLES.glob("live1/*")).read_text())
    names = [f"Event{i}" for i in range(LIVE_EVENTS)]
    snapshot["event_names"] = [{"name": name, "class": ""} for name in names]
    snapshot["events"] = [{**snapshot["events"][0], "name": name} for name in names]
    snapshot["run"]["job_size"] = snapshot["live"][0]["job_size"] = LIVE_RANKS
    as_written = [str(command), "view", "-", "-f", "json"]
    text = subprocess.run(
        as_written, input=json.dumps(snapshot), text=True, check=True, capture_output=True
    ).stdout
    pieces = re.split(r'(?<=rank": )0|(?<="rank": \[)0', text)
    folder.mkdir()
    for rank in range(LIVE_RANKS):
        (folder / f"{snapshot['live'][0]['job']}.rank{rank}.json").write_text(
            str(rank).join(pieces)
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path, help="where flopwatch is installed")
    command = parser.parse_args().prefix / "bin" / "flopwatch"
    random.seed(1)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "input"
        for title, line in (
            ("residuals", "  {} KSP Residual norm {:.12e}\n"),
            ("lines that each say 'Stage'", "Stage 2 of step {}: error {:.6e}\n"),
        ):
            write_job_output(path, line)
            seconds, memory, *_ = least_cost(command, "view", path)
            rate = path.stat().st_size / seconds / 1e6
            print(
                f"A log in 1 GB of {title}: {rate:.0f} MB/s {verdict(rate, at_least=300)},"
                f" {memory:.0f} MB {verdict(memory, 100)}"
            )
        write_large_profile(path.with_suffix(".in"))
        subprocess.check_call([command, "view", path.with_suffix(".in"), "-f", "json", "-o", path])
        seconds, memory, *_ = least_cost(command, "view", path)
        print(
            f"A profile of {RANKS} ranks and {EVENTS} events ({path.stat().st_size / 1e6:.0f} MB):"
            f" {seconds:.2f} s {verdict(seconds, 1)}, {memory:.0f} MB"
        )
        live = Path(folder) / "live"
        write_live_folder(command, live)
        title = f"{LIVE_RANKS} snapshots of {LIVE_EVENTS} events"
        seconds, memory, *_ = least_cost(command, "top", live)
        print(f"top of {title}: {seconds:.2f} s {verdict(seconds, 10)}, {memory:.0f} MB")
        seconds, memory, *_ = least_cost(command, "view", live)
        print(f"view of {title}: {seconds:.2f} s, {memory:.0f} MB")


if __name__ == "__main__":
    main()
