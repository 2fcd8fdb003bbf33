"""Measures jobs of many ranks, of many events, and of many calls."""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

from common import TREE, build, cost_of, package_flags, petsc_flags, verdict

EVENTS, NODES, PAIRS = 500, 6000, 10**9


def print_simulated(program: Path, ranks: int, saved: Path) -> None:
    cost = cost_of(program, ranks, EVENTS, NODES, saved)
    rounds, message, memory, width = map(int, cost.output.split())
    rows = {row["name"]: row for row in json.loads(saved.read_text())["events"]}
    named = sum(
        rows[f"Event{e}"]["time"]["max_rank"] == (e + 1) * 7919 % ranks for e in range(EVENTS)
    )
    size = saved.stat().st_size / 1e6
    print(
        f"{ranks:,} simulated ranks: {rounds} rounds, messages up to {message / 1e6:.1f} MB,"
        f" rank 0 needs {memory / 1e6:.0f} MB {verdict(memory / 1e6, 100)}, bins of {width};"
        f" saved in {size:.1f} MB"
        f" {verdict(size, 20) if width > 1 else ''}, with {len(rows) - EVENTS} names of single"
        f" ranks and {named} of {EVENTS} slowest ranks"
    )


def print_real(solver: Path, saved: Path) -> None:
    command = "mpiexec", "-n", 64, solver, "--n", 128, "--imbalance", 2
    cost_of(*command, "-log_view", f":{saved}")
    row = next(row for row in json.loads(saved.read_text())["events"] if row["name"] == "MatMult")
    print(
        f"64 real ranks: MatMult ran {row['count']['min']} to {row['count']['max']} times on"
        f" {row['ranks']} ranks, with most flops on rank {row['flops']['max_rank']}"
    )


def print_many_events(prefix: Path, petsc: Path | None, folder: Path) -> None:
    def seconds(mpiexec: object, program: str) -> float:
        return max(map(float, cost_of(mpiexec, "-n", 2, program, folder / "report").messages))

    ours = build(
        folder / "ours", "mpicc", "many_events.c", package_flags(prefix, "flopwatch-mpi-openmpi")
    )
    runs = [("mpiexec", ours)]
    if petsc:
        theirs = build(folder / "theirs", "cc", "many_events.c", petsc_flags(petsc))
        runs.append((str(petsc / "bin/mpiexec"), theirs))
    rounds = [[seconds(*run) for run in runs] for _ in range(20)]
    own, *others = (min(times) for times in zip(*rounds, strict=True))
    print(f"20,000 events on 2 ranks: {own:.3f} s")
    for other in others:
        print(
            f"  PETSc: {other:.2f} s, or {other / own:.1f} times {verdict(other / own, None, 12)}"
        )


def print_long_run(program: str) -> None:
    def figures(pairs: int) -> dict[str, float]:
        lines = subprocess.check_output([program, str(pairs), *TREE], text=True).splitlines()
        return {name: float(value) for name, value in map(str.split, lines)}

    run = figures(PAIRS)
    error, thread = 100 * abs(run["time_error"]), run["thread"] / 1024
    start = 1e3 * min(figures(1)["start"] for _ in range(10))
    print(
        f"{PAIRS:,} pairs of 3 flops: {run['count']:,.0f} calls, {run['flops']:,.0f} flops,"
        f" {run['growth']:.0f} bytes more, {error:.5f}% off the clock {verdict(error, 0.1)}"
    )
    print(f"From flopwatch_init to the first end: {start:.2f} ms {verdict(start, 1)}")
    print(f"An idle thread: {thread:.1f} KiB {verdict(thread, 64)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path, help="where flopwatch is installed")
    parser.add_argument("build", type=Path, help="its build folder, with simulated_job")
    parser.add_argument("--petsc", type=Path, help="where PETSc is installed")
    parser.add_argument("--ranks", type=int, nargs="*", default=[1000, 10_000, 100_000])
    arguments = parser.parse_args()
    prefix, programs = arguments.prefix.resolve(), arguments.build / "bin"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        print_many_events(prefix, arguments.petsc and arguments.petsc.resolve(), folder)
        print_long_run(
            build(folder / "long", "cc", "long_run.c", package_flags(prefix, "flopwatch"))
        )
        print_real(programs / "poisson", folder / "real.json")
        for ranks in arguments.ranks:
            print_simulated(programs / "simulated_job", ranks, folder / "simulated.json")


if __name__ == "__main__":
    main()
