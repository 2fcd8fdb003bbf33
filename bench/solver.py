"""Counts the instructions that flopwatch adds to the example solver."""

import argparse
import json
import re
import subprocess
import tempfile
from pathlib import Path

from common import HERE, SUMMARY, TREE, cost_of, package_flags, verdict

COUNT = ["valgrind", "--tool=callgrind", "--callgrind-out-file=/dev/null"]
COUNT += ["--toggle-collect=conjugate_gradients(*"]
CASES: dict[str, list[str]] = {"Nothing recorded": [], "Summary": SUMMARY, "With tree": TREE}
MICROSECONDS = 5


def build_solver(program: Path, flags: list[str]) -> Path:
    sources = (HERE.parent / "examples/poisson").glob("*.cpp")
    subprocess.check_call(["mpicxx", "-std=c++20", "-O3", *sources, "-o", program, *flags])
    return program


def microseconds_per_event(program: Path, points: int) -> float:
    """The solve's time, over the events inside it."""
    saved = program.with_suffix(".json")
    cost_of(program, "--n", points, "-log_view", f":{saved}")
    rows = [row for row in json.loads(saved.read_text())["events"] if row["stage"] == "Solve"]
    seconds = max(row["time"]["sum"] for row in rows)
    return float(1e6 * seconds / sum(row["count"]["sum"] for row in rows))


def instructions(program: Path, points: int, options: list[str]) -> int:
    cost = cost_of("env", "FLOPWATCH_CLOCK=processor", *COUNT, program, "--n", points, *options)
    return int(re.findall(r"Collected : (\d+)", "\n".join(cost.messages))[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path, help="where flopwatch is installed")
    prefix = parser.parse_args().prefix.resolve()
    with tempfile.TemporaryDirectory() as folder:
        bare = build_solver(Path(folder) / "bare", ["-DFLOPWATCH_DISABLE", f"-I{prefix}/include"])
        marked = build_solver(
            Path(folder) / "marked", package_flags(prefix, "flopwatch-mpi-openmpi")
        )
        points, length = 120, float(MICROSECONDS)
        for _ in range(4):
            points = round(points * (MICROSECONDS / length) ** 0.5)
            length = min(microseconds_per_event(marked, points) for _ in range(3))
        print(f"\nThe solver on {points} x {points} points, with an event each {length:.1f} us")
        without = instructions(bare, points, [])
        for title, options in CASES.items():
            added = 100 * (instructions(marked, points, options) / without - 1)
            print(f"{title:<20}{added:5.2f}% more instructions {verdict(added, 1)}")


if __name__ == "__main__":
    main()
