"""Measures -log_overhead: its estimates on a real clock, and its cost to PETSc's tiny calls."""

import argparse
import json
import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from applications import PAIRS, cpu_seconds, start
from common import build, package_flags, petsc_flags, verdict

ON_ONE_CORE = ["taskset", "--cpu-list", str(min(os.sched_getaffinity(0)))]


@contextmanager
def busy_processes(count: int) -> Iterator[None]:
    spinning = [*ON_ONE_CORE, "sh", "-c", "while :; do :; done"]
    processes = [subprocess.Popen(spinning) for _ in range(count)]
    try:
        yield
    finally:
        for process in processes:
            process.kill()
            process.wait()


def compare_with_known_times(prefix: Path, folder: Path) -> None:
    program = build(folder / "known", "cc", "known_lengths.c", package_flags(prefix, "flopwatch"))
    profile = folder / "known.json"
    print(
        f"\n{'Multiplications':>15}{'long calls':>12}{'sharing a core':>16}{'true, s':>10}"
        f"{'estimate':>10}{'error':>8}"
    )
    cases = (10, 0, 1), (30, 0, 1), (100, 0, 1), (1000, 0, 1), (10, 10, 1), (30, 0, 4), (100, 0, 2)
    for length, long_calls, sharing in cases:
        options = ["-log_overhead", "1", "-log_view", f":{profile}"]
        calls = min(500_000_000 // length, 20_000_000)
        with busy_processes(sharing - 1):
            output = subprocess.check_output(
                [*ON_ONE_CORE, program, *map(str, (length, calls, long_calls)), *options]
            )
        truth = float(output.split()[0])
        (row,) = json.loads(profile.read_text())["events"]
        estimate, error = row["time"]["max"], row.get("time_error", {"max": 0})["max"]
        words = "within" if abs(estimate - truth) <= error else "OUTSIDE"
        print(
            f"{length:15}{long_calls:12}{sharing:16}{truth:10.3f}{estimate:10.3f}{error:8.3f} "
            f"{words if error else 'all timed'}"
        )


def compare_petsc(prefix: Path, petsc: Path, folder: Path) -> None:
    """As in applications.py, the two runs of a pair share one core."""
    program = build(folder / "vectors", "cc", "tiny_vectors.c", petsc_flags(petsc))
    run = [str(prefix / "bin/flopwatch"), "run", "-o", "run.json", "--"]
    print()
    for length, rounds in ((10, 5_000_000), (1000, 2_000_000), (10_000, 500_000)):
        alone = [program, str(length), str(rounds)]
        pairs = []
        for _ in range(PAIRS):
            processes = start(alone, folder), start([*run, *alone], folder)
            pairs.append([cpu_seconds(process) for process in processes])
        added = median(100 * (after / before - 1) for before, after in pairs)
        call = 1e9 * median(before for before, _ in pairs) / (4 * rounds)
        print(
            f"PETSc, {4 * rounds // 10**6} million calls of {call:.0f} ns on {length} entries: "
            f"{added:+.1f}%, or {call * added / 100:.1f} ns a call {verdict(added, 3)}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "prefix", type=Path, help="where flopwatch is installed, with PETSc's layer"
    )
    parser.add_argument("--petsc", type=Path, help="where PETSc is installed")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        compare_with_known_times(arguments.prefix.resolve(), Path(folder))
        if arguments.petsc:
            compare_petsc(arguments.prefix.resolve(), arguments.petsc.resolve(), Path(folder))


if __name__ == "__main__":
    main()
