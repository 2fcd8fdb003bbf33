"""Measures what `flopwatch run` adds to an MPI call, and so to LAMMPS and to HPC Challenge."""

import argparse
import json
import re
import subprocess
import tempfile
from pathlib import Path

from common import build, verdict
from run import measure

MELT = Path("/usr/share/lammps/examples/melt/in.melt")
HPCC_INPUT = Path("/usr/share/doc/hpcc/examples/_hpccinf.txt")
MANNERS: dict[str, list[str]] = {"usual": [], "batched": ["-log_batch_polls"]}
POLLS = ("MPI_Test", "MPI_Iprobe", "MPI_Improbe")


def costs_of_calls(flopwatch: Path, folder: Path) -> dict[str, float]:
    """In nanoseconds."""
    program = build(folder / "calls", "mpicc", "unmodified_calls.c", [])
    quiet = [str(flopwatch), "run", "-o", "/dev/null", "-log_view", ":/dev/null"]
    runs = {manner: [*quiet, *options, "--", program] for manner, options in MANNERS.items()}
    times = measure(runs | {"bare": [program]}, 12)
    cases = ("usual.sendrecv", "usual.allreduce", "usual.testany", "batched.testany")
    return {case: times[case] - times[f"bare.{case.split('.')[1]}"] for case in cases}


def run_lammps(launch: list[str], folder: Path) -> list[str]:
    """Returns the thermodynamic output."""
    command = [*launch, "lmp", "-in", str(MELT), "-log", "none"]
    output = subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout
    return re.findall(r"^ +\d+(?: +-?[\d.]+){5} *$", output, re.MULTILINE)


def run_hpcc(launch: list[str], folder: Path) -> list[str]:
    """Returns the checks of its answers."""
    output = folder / "hpccoutf.txt"
    output.unlink(missing_ok=True)
    subprocess.run([*launch, "hpcc"], cwd=folder, check=True, capture_output=True)
    return re.findall(
        r"^(?:Success|\w+_(?:Errors|maxErr|residual|RnormI))=.*", output.read_text(), re.MULTILINE
    )


def added_percent(
    profile: Path, cost_of_a_poll: float, cost_of_others: float
) -> tuple[float, float]:
    """The busiest rank's calls, and their cost as a share of the run without it."""
    saved = json.loads(profile.read_text())
    calls = saved["total"]["mpi_calls"]["max"]
    polls = sum(row["count"]["min"] for row in saved["events"] if row["name"].startswith(POLLS))
    added = (polls * cost_of_a_poll + (calls - polls) * cost_of_others) / 1e9
    return calls, 100 * added / (saved["total"]["time"]["max"] - added)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path, help="where flopwatch is installed")
    flopwatch = parser.parse_args().prefix.resolve() / "bin/flopwatch"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        costs = costs_of_calls(flopwatch, folder)
        print(f"\n{'Added by flopwatch run to':<48}{'ns':>7}")
        for case, cost in costs.items():
            print(f"{case:<48}{cost:7.2f}")

        print(f"\n{'':<40}{'calls':>10}{'added':>8}")
        on_two_ranks = re.sub(r"^2( +Ps)", r"1\1", HPCC_INPUT.read_text(), flags=re.MULTILINE)
        for title, ranks, application, hpcc_input in (
            ("LAMMPS, melt", 2, run_lammps, ""),
            ("hpcc, as shipped", 4, run_hpcc, HPCC_INPUT.read_text()),
            ("hpcc, N = 1,000", 2, run_hpcc, on_two_ranks),
            ("hpcc, N = 4,000", 2, run_hpcc, re.sub(r"1000( +Ns)", r"4000\1", on_two_ranks)),
        ):
            (folder / "hpccinf.txt").write_text(hpcc_input)
            launch = ["mpiexec", "-n", str(ranks)]
            expected = application(launch, folder)
            for manner, options in MANNERS.items():
                run = [
                    str(flopwatch),
                    "run",
                    "-o",
                    "run.json",
                    "-log_view",
                    ":/dev/null",
                    *options,
                    "--",
                ]
                same = expected and application([*launch, *run], folder) == expected
                # Any call but a poll is taken to cost as much as the dearest.
                calls, percent = added_percent(
                    folder / "run.json", costs[f"{manner}.testany"], costs["usual.sendrecv"]
                )
                print(
                    f"{f'{title}, {ranks} ranks, {manner}':<40}{calls:10.0f}{percent:7.2f}% "
                    f"{verdict(percent, 2)}, results {'unchanged' if same else 'CHANGED'}"
                )


if __name__ == "__main__":
    main()
