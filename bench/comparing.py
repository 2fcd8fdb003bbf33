"""Measures how often the gate errs on real runs beside other work, and the speed of `history`."""

import argparse
import random
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from common import build, least_cost, package_flags, verdict

RUNS = 40
GATES = 200
# It takes a core for random spells.
NEIGHBOUR = """
import random, time
while True:
    end = time.time() + random.expovariate(3)
    while time.time() < end: pass
    time.sleep(random.expovariate(3))
"""


def count_verdicts(flopwatch: Path, program: Path, folder: Path, neighbours: int) -> None:
    """Each gate draws five runs a side, from runs of both kinds that took turns."""
    busy = [subprocess.Popen([sys.executable, "-c", NEIGHBOUR]) for _ in range(neighbours)]
    runs: dict[str, list[Path]] = {"10": [], "12": []}
    try:
        for i in range(RUNS):
            for work, profiles in runs.items():
                profiles.append(folder / f"{work}-{i}.json")
                command = [str(program), "500", f"{work}0000", "0", "-log_view", f":{profiles[-1]}"]
                subprocess.run(command, check=True, capture_output=True)
    finally:
        for process in busy:
            process.kill()
            process.wait()
    choose = random.Random(1).sample
    for title, work in (("Equal code", "10"), ("20% more work", "12")):
        statuses: Counter[int] = Counter()
        for _ in range(GATES):
            chosen = choose(range(RUNS), 10)
            sides = ["--old", *(runs["10"][i] for i in chosen[:5])]
            sides += ["--new", *(runs[work][i] for i in chosen[5:])]
            gate = [str(flopwatch), "diff", *map(str, sides), "--fail-over", "10%"]
            statuses[subprocess.run(gate, check=False, capture_output=True).returncode] += 1
        passed, failed, open_ones = (100 * statuses[status] / GATES for status in (0, 1, 3))
        print(
            f"{title}, beside {neighbours} busy processes: {passed:.1f}% pass, {failed:.1f}% fail, "
            f"{open_ones:.1f}% inconclusive {verdict(failed if work == '10' else passed, 2)}"
        )


def time_history(flopwatch: Path, solver: Path, folder: Path) -> None:
    (folder / "history").mkdir()
    profiles = [folder / f"solver{i}.json" for i in range(10)]
    for profile in profiles:
        command = [
            "mpiexec",
            "-n",
            "2",
            str(flopwatch),
            "run",
            "-o",
            str(profile),
            "--",
            str(solver),
        ]
        subprocess.run(command, check=True, capture_output=True)
    for i in range(1000):
        shutil.copy(random.Random(i).choice(profiles), folder / f"history/{i}.json")
    cost = least_cost(flopwatch, "history", folder / "history")
    print(
        f"history of 1,000 profiles of {profiles[0].stat().st_size / 1e3:.0f} kB: "
        f"{cost.seconds:.2f} s {verdict(cost.seconds, 5)}, "
        f"{cost.megabytes:.0f} MB {verdict(cost.megabytes, 200)}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path, help="where flopwatch is installed")
    parser.add_argument("build", type=Path, help="its build folder, with the example solver")
    arguments = parser.parse_args()
    prefix = arguments.prefix.resolve()
    flopwatch = prefix / "bin/flopwatch"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        flags = package_flags(prefix, "flopwatch")
        program = Path(build(folder / "known", "cc", "known_lengths.c", flags))
        print()
        for neighbours in (0, 3):
            count_verdicts(flopwatch, program, folder, neighbours)
        time_history(flopwatch, arguments.build.resolve() / "bin/poisson", folder)


if __name__ == "__main__":
    main()
