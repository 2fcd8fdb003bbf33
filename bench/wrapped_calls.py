"""Measures what `flopwatch run` adds to a call on a file, and to a parallel region."""

import argparse
import subprocess
import tempfile
from ctypes.util import find_library
from pathlib import Path

from common import HERE, verdict

ROUNDS = 6
THREADS = 2


def least_costs(*commands: list[str]) -> list[list[float]]:
    """For each command, the least of each figure that it prints."""
    rounds = [
        [subprocess.check_output(each, stderr=subprocess.DEVNULL).split() for each in commands]
        for _ in range(ROUNDS)
    ]
    return [
        [min(map(float, figures)) for figures in zip(*outputs, strict=True)]
        for outputs in zip(*rounds, strict=True)
    ]


def print_row(name: str, alone: float, added: float, limit: float | None) -> None:
    print(f"{name:<44}{alone:8.0f} ns{added:+8.0f} ns {verdict(added, limit)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path, help="where flopwatch is installed")
    flopwatch = parser.parse_args().prefix.resolve() / "bin/flopwatch"
    runtimes = {"GCC": "-fopenmp"}
    if library := find_library("omp"):
        runtimes["LLVM"] = f"-l:{library}"
    print(f"\n{'Under flopwatch run':<44}{'alone':>11}{'added':>11}")
    with tempfile.TemporaryDirectory() as folder:
        program = f"{folder}/calls"
        source = HERE / "wrapped_calls.c"
        subprocess.check_call(["cc", "-O2", "-fopenmp", "-c", source, "-o", f"{program}.o"])
        for runtime, flag in runtimes.items():
            subprocess.check_call(["cc", f"{program}.o", "-o", program, flag])
            command = [program, f"{folder}/data"]
            run = [str(flopwatch), "run", "-o", f"{folder}/run.json", "--"]
            alone, watched = least_costs(command, run + command)
            added = [with_it - without for without, with_it in zip(alone, watched, strict=True)]
            if runtime == "GCC":
                print_row("A write of 8 bytes", alone[0], added[0], 100)
                print_row("A read of 8 bytes", alone[1], added[1], 100)
                print_row("An open and a close", alone[2], added[2], 200)
            name = f"A region in {runtime}'s runtime, for each thread"
            print_row(name, alone[3] / THREADS, added[3] / THREADS, 200)


if __name__ == "__main__":
    main()
