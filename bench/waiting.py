"""Compares the profile's waiting with the whole timeline's of the same run, and counts the
instructions that -log_waits adds to a call of MPI."""

import argparse
import json
import os
import re
import subprocess
import tempfile
from pathlib import Path

from applications import espresso, lammps
from common import verdict
from timeline_waits import Timeline

COUNTED_CALLS = Path(__file__).parents[1] / "tests/programs/unmodified/counted_calls.c"
CALLS = 10_000


def output_of(*command: str | Path, folder: Path) -> str:
    environment = {**os.environ, "OMP_NUM_THREADS": "1", "FLOPWATCH_CLOCK": "processor"}
    result = subprocess.run(
        command, cwd=folder, env=environment, check=True, capture_output=True, text=True
    )
    return result.stderr


def compare(flopwatch: Path, command: list[str], folder: Path) -> None:
    run: list[str | Path] = [flopwatch, "run", "-o", "run.json", "-log_timeline", "tl", "--"]
    output_of("mpiexec", "-n", "2", *run, *command, folder=folder)
    output_of(flopwatch, "timeline", "tl", "-f", "otf2", "-o", "archive", folder=folder)
    total = json.loads((folder / "run.json").read_text())["total"]
    estimate, error = total["mpi_wait_time"]["sum"] / 2, total["mpi_wait_error"]["sum"] / 2
    whole = sum(Timeline(folder / "archive").waiting()) / 2
    seconds = total["time"]["max"]
    print(
        f"{command[0]}, {seconds:.1f} s and {total['mpi_calls']['max']:.0f} calls a rank: "
        f"waiting {estimate:.4f} +- {error:.4f} s, and {whole:.4f} s by the timeline "
        f"{verdict(abs(estimate - whole), max(whole / 10, seconds / 100))}"
    )


def count_instructions(flopwatch: Path, folder: Path) -> None:
    output_of("mpicc", "-O2", COUNTED_CALLS, "-o", "calls", folder=folder)
    callgrind = "valgrind", "--tool=callgrind", "--toggle-collect=repeat"

    def instructions(call: str, waits: str) -> float:
        run = flopwatch, "run", "-o", "/dev/null", "-log_waits", waits, "--"
        printed = output_of(*run, *callgrind, "./calls", call, folder=folder)
        return int(re.findall(r"Collected : (\d+)", printed)[0]) / CALLS

    for call, calls in (
        ("sendrecv", 1),
        ("isend_irecv_waitall", 3),
        ("allreduce", 1),
        ("testany", 1),
    ):
        added = (instructions(call, "yes") - instructions(call, "no")) / calls
        print(f"{call:<24}{added:4.0f} more instructions a call {verdict(added, 40)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path, help="where flopwatch is installed")
    flopwatch = parser.parse_args().prefix.resolve() / "bin/flopwatch"
    print()
    for prepare in (lammps, espresso):
        with tempfile.TemporaryDirectory() as path:
            compare(flopwatch, prepare(Path(path)), Path(path))
    with tempfile.TemporaryDirectory() as path:
        count_instructions(flopwatch, Path(path))


if __name__ == "__main__":
    main()
