"""Measures an installed flopwatch beside the floor (two clock reads) and beside PETSc."""

import argparse
import math
import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from functools import partial
from pathlib import Path

from common import HERE, SUMMARY, TREE, build, package_flags, petsc_flags, verdict

Times = dict[str, float]


def python_runs(package: Path, python: Path, with_petsc: bool) -> dict[str, list[str]]:
    """Both libraries run under the same interpreter."""
    script = ["env", f"PYTHONPATH={package}", str(python), str(HERE / "with_block.py")]
    runs = {"python": [*script, "flopwatch", *SUMMARY]}
    return runs | {"petsc4py": [*script, "petsc4py", *SUMMARY]} if with_petsc else runs


def compile_programs(prefix: Path, petsc: Path | None, folder: Path) -> dict[str, list[str]]:
    """Returns the command line of each run."""
    package = partial(package_flags, prefix)

    pairs = build(folder / "pairs", "cc", "pairs.c", package("flopwatch"))
    with_mpi = build(
        folder / "pairs_mpi", "mpicc", "pairs.c", ["-DWITH_MPI", *package("flopwatch-mpi-openmpi")]
    )
    calls = build(folder / "calls", "mpicc", "mpi_calls.c", package("flopwatch-mpi-openmpi"))
    client = build(folder / "client", "cc", "perfstubs.c", package("flopwatch-perfstubs"))
    fortran = build(folder / "fortran", "gfortran", "pairs.f90", package("flopwatch-fortran"))
    tool = next(prefix.glob("**/libflopwatch_perfstubs.so"))
    live = ["-log_live", str(folder / "live"), "-log_live_interval", "0.1"]
    runs = {
        "no_tool": [client],
        "tool": ["env", f"LD_PRELOAD={tool}", client],
        "off": [pairs],
        "on": [pairs, *SUMMARY],
        "fortran": [fortran, *SUMMARY],
        "fortran_off": [fortran],
        "mpi": [with_mpi, *SUMMARY],
        "everything": [with_mpi, *TREE, *live],
        "tree": [pairs, *TREE],
        "budget": [pairs, *TREE, "-log_overhead", "1"],
        "trace": [pairs, "--brief", "-log_trace", str(folder / "trace")],
        "live": [pairs, *SUMMARY, *live],
        "live_tree": [pairs, *TREE, *live],
        "calls_live": [calls, *SUMMARY, *live],
        "calls_off": [calls],
        "calls_on": [calls, *SUMMARY],
    }
    if petsc:
        program = build(folder / "petsc", "cc", "pairs.c", petsc_flags(petsc))
        runs |= {
            "petsc_off": [program],
            "petsc_on": [program, *SUMMARY],
            "petsc_tree": [program, *TREE],
            "petsc_trace": [program, "--brief", "-log_trace", str(folder / "trace")],
        }
    return runs


def measure(runs: dict[str, list[str]], processes: int) -> Times:
    """Takes turns between the runs, and keeps each figure's minimum."""
    best: Times = defaultdict(lambda: math.inf)
    environment = {k: v for k, v in os.environ.items() if not k.endswith("_OPTIONS")}
    for done in range(processes):
        if sys.stderr.isatty():
            print(f"round {done + 1} of {processes}", end="\r", file=sys.stderr)
        for run, command in runs.items():
            for line in subprocess.check_output(command, env=environment, text=True).splitlines():
                if line.startswith("bench "):
                    _, case, nanoseconds = line.split()
                    key = case if case == "floor" else f"{run}.{case}"
                    best[key] = min(best[key], float(nanoseconds))
    return dict(best)


def print_results(times: Times) -> None:
    floor = times["floor"]

    def row(
        title: str,
        time: float,
        at_most: float | None = None,
        petsc: str = "",
        faster: float | None = None,
    ) -> None:
        line = f"{title:<48}{time:7.2f} {time / floor:7.3f} {verdict(time / floor, at_most):<24}"
        if petsc in times:
            speedup = times[petsc] / time
            line += f"{times[petsc]:7.1f} {speedup:6.1f} {verdict(speedup, at_least=faster)}"
        print(line.rstrip())

    print(f"{'':<48}{'ns':>7} {'/ floor':>7} {'':<24}{'PETSc':>7} {'/ ours':>6}")
    row("The floor: two clock reads", floor)
    row("Pair, no handler", times["off.one_event"], 0.06, "petsc_off.one_event", 6)
    row("Pair, summary on", times["on.one_event"], 1.25, "petsc_on.one_event", 3.5)
    row("Pair, summary on, MPI counted", times["mpi.one_event"], 1.4, "petsc_on.one_event")
    row("add_flops", times["on.add_flops"], 0.25, "petsc_on.add_flops")
    row("Pair with add_flops inside", times["on.with_flops"], None, "petsc_on.with_flops")
    row("Pair, summary and tree", times["tree.one_event"], 1.5, "petsc_tree.one_event", 7)
    row("The same, 1,000 siblings", times["tree.in_turn"], 1.5, "petsc_tree.in_turn", 7)
    row("The same, nested 8 deep", times["tree.nested"], None, "petsc_tree.nested")
    row("The same, add_flops inside", times["tree.with_flops"], None, "petsc_tree.with_flops")
    row("Tiny pair, -log_overhead 1", times["budget.one_event"], 0.3, "petsc_tree.one_event", 25)
    row("The same, 1,000 siblings", times["budget.in_turn"], None, "petsc_tree.in_turn")
    row("The same, nested 8 deep", times["budget.nested"], None, "petsc_tree.nested")
    row("The same, add_flops inside", times["budget.with_flops"], None, "petsc_tree.with_flops")
    row("Pair, summary on, -log_live", times["live.one_event"], 1.25)
    row("Pair, summary and tree, -log_live", times["live_tree.one_event"], 1.5)
    row("The same, 1,000 siblings", times["live_tree.in_turn"], 1.5)
    row("Pair, summary, tree, MPI counted, -log_live", times["everything.one_event"], 1.75)
    row("The same, 1,000 siblings", times["everything.in_turn"], 1.75)
    row("Pair, trace to a file", times["trace.one_event"], None, "petsc_trace.one_event", 1)
    row("PerfStubs pair, no tool", times["no_tool.one_timer"])
    row("PerfStubs pair into flopwatch", times["tool.one_timer"], 1.6)
    row("The same, by name", times["tool.by_name"])
    row("Fortran pair, no handler", times["fortran_off.one_event"])
    row("Fortran pair by name, summary on", times["fortran.by_name"])
    if "python.block" in times:
        row("Python, a with block", times["python.block"], None, "petsc4py.block", 2)
        row("Python, a decorated call", times["python.decorated"], None, "petsc4py.decorated")
    for case in ("sendrecv", "nonblocking", "allreduce"):
        for run, state, limit in (
            ("calls_on", "summary on", 2),
            ("calls_live", "-log_live", 2),
            ("calls_off", "no handler", None),
        ):
            added = times[f"{run}.{case}"] - times[f"{run}.{case}_bare"]
            row(f"Added to an MPI call, {case}, {state}", added, limit)

    print(f"\n{'':<48}{'ns':>7} {'/ one event':>11}")
    for title, case, most in (
        ("Pair, 1,000 events in turn", "on.in_turn", 1.15),
        ("Pair, nested 8 deep", "on.nested", 1.15),
        ("Pair, two threads at once", "on.two_threads", 1.15),
        ("Pair from Fortran", "fortran.one_event", 1.1),
    ):
        ratio = times[case] / times["on.one_event"]
        print(f"{title:<48}{times[case]:7.2f} {ratio:7.3f} {verdict(ratio, most)}")

    print()
    for title, case in (("one event", "tree.step"), ("1,000 events", "tree.step_of_many")):
        print(f"{'A step, in a program with ' + title:<48}{times[case]:7.2f}", end=" ")
        print(verdict(times[case], 100))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path, help="where flopwatch is installed")
    parser.add_argument("--petsc", type=Path, help="where PETSc is installed")
    parser.add_argument("--package", type=Path, help="where the Python package is installed")
    parser.add_argument("--python", type=Path, help="its interpreter, unless PETSc has one")
    parser.add_argument("--processes", type=int, default=12, help="how often to run each program")
    arguments = parser.parse_args()
    petsc = arguments.petsc.resolve() if arguments.petsc else None
    with tempfile.TemporaryDirectory() as folder:
        runs = compile_programs(arguments.prefix.resolve(), petsc, Path(folder))
        if arguments.package:
            python = petsc / "bin" / "python" if petsc else arguments.python
            runs |= python_runs(arguments.package, python, petsc is not None)
        print_results(measure(runs, arguments.processes))


if __name__ == "__main__":
    main()
