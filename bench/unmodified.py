"""Measures what `flopwatch run` adds to an MPI call, and to the CPU time of HPC Challenge."""

import argparse
import re
import subprocess
import tempfile
from pathlib import Path

from common import build, children_seconds, verdict
from run import measure

HPCC_INPUT = Path("/usr/share/doc/hpcc/examples/_hpccinf.txt")
MANNERS: dict[str, list[str]] = {"usual": [], "exact": ["-log_overhead", "0"]}
ROUNDS = 7


def costs_of_calls(flopwatch: Path, folder: Path) -> dict[str, float]:
    """In nanoseconds."""
    program = build(folder / "calls", "mpicc", "unmodified_calls.c", [])
    quiet = [str(flopwatch), "run", "-o", "/dev/null", "-log_view", ":/dev/null"]
    runs = {manner: [*quiet, *options, "--", program] for manner, options in MANNERS.items()}
    times = measure(runs | {"bare": [program]}, 12)
    cases = ("usual.sendrecv", "usual.allreduce", "usual.testany", "exact.testany")
    return {case: times[case] - times[f"bare.{case.split('.')[1]}"] for case in cases}


def run_hpcc(launch: list[str], folder: Path) -> list[str]:
    """Returns the checks of its answers."""
    output = folder / "hpccoutf.txt"
    output.unlink(missing_ok=True)
    subprocess.run([*launch, "hpcc"], cwd=folder, check=True, capture_output=True)
    return re.findall(
        r"^(?:Success|\w+_(?:Errors|maxErr|residual|RnormI))=.*", output.read_text(), re.MULTILINE
    )


def compare_hpcc(flopwatch: Path, folder: Path, size: int) -> None:
    """On 2 ranks. The runs take turns, and the least CPU time of each kind counts."""
    on_two_ranks = re.sub(r"(?m)^2( +Ps)", r"1\1", HPCC_INPUT.read_text())
    (folder / "hpccinf.txt").write_text(re.sub(r"1000( +Ns)", rf"{size}\1", on_two_ranks))
    run = [str(flopwatch), "run", "-o", "run.json"]
    tools = {manner: [*run, *options, "--"] for manner, options in MANNERS.items()}
    tools["bare"] = []
    seconds: dict[str, list[float]] = {manner: [] for manner in tools}
    results = set()
    for _ in range(ROUNDS):
        for manner, tool in tools.items():
            before = children_seconds()
            results.add(tuple(run_hpcc(["mpiexec", "-n", "2", *tool], folder)))
            seconds[manner].append(children_seconds() - before)
    bare = min(seconds["bare"])
    added = {manner: 100 * (min(seconds[manner]) / bare - 1) for manner in MANNERS}
    print(
        f"hpcc, N = {size}, {bare:.1f} s of CPU time: {added['usual']:+.1f}% "
        f"{verdict(added['usual'], 3)}; {added['exact']:+.1f}% with -log_overhead 0; "
        f"results {'unchanged' if len(results) == 1 and all(results) else 'CHANGED'}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path, help="where flopwatch is installed")
    flopwatch = parser.parse_args().prefix.resolve() / "bin/flopwatch"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        costs = costs_of_calls(flopwatch, folder)
        print(f"\n{'Added by flopwatch run to':<48}{'ns':>7}")
        for case, cost in costs.items():
            print(f"{case:<48}{cost:7.2f} {verdict(cost, 8 if case == 'usual.testany' else None)}")
        print()
        for size in (1000, 3000):
            compare_hpcc(flopwatch, folder, size)


if __name__ == "__main__":
    main()
