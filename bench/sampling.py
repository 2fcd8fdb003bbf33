"""Measures what sampling costs LAMMPS, beside perf and gperftools."""

import argparse
import json
import re
import subprocess
import tempfile
from pathlib import Path

from common import children_seconds, cost_of, verdict

MELT = Path("/usr/share/lammps/examples/melt/in.melt")
ROUNDS = 8


def lammps(folder: Path, steps: int) -> list[str]:
    script = folder / f"in.{steps}"
    script.write_text(re.sub(r"^run\s.*", f"run {steps}", MELT.read_text(), flags=re.MULTILINE))
    return ["lmp", "-in", str(script), "-log", "none", "-screen", "none"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path, help="where flopwatch is installed")
    flopwatch = parser.parse_args().prefix.resolve() / "bin/flopwatch"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        saved = folder / "saved"
        perf = ["perf", "record", "-qNB", "-F100", "--call-graph=dwarf", f"-o{saved}.perf"]
        tools: dict[str, list[str]] = {
            "none": [],
            "flopwatch run": [str(flopwatch), "run", "-o", f"{saved}.json", "--"],
            "gperftools": ["env", "LD_PRELOAD=libprofiler.so.0", f"CPUPROFILE={saved}.prof"],
        }
        if subprocess.run([*perf, "true"], capture_output=True, check=False).returncode == 0:
            tools["perf, DWARF, 100 Hz"] = perf
        else:
            print("perf is not allowed here.")

        figures: dict[str, list[tuple[float, float, float]]] = {tool: [] for tool in tools}
        for _ in range(ROUNDS):
            for tool, command in tools.items():
                empty = cost_of(*command, *lammps(folder, 0))
                before = children_seconds()
                whole = cost_of(*command, *lammps(folder, 1000))
                figures[tool].append((children_seconds() - before, whole.megabytes, empty.seconds))

        least = {
            tool: [min(column) for column in zip(*rows, strict=True)]
            for tool, rows in figures.items()
        }
        cpu, memory, start = least.pop("none")
        print(f"\nLAMMPS, {cpu:.2f} s on a core      CPU time     memory  start and end      file")
        for tool, (own_cpu, own_memory, own_start) in least.items():
            ending = {"f": "json", "p": "perf", "g": "prof*"}[tool[0]]
            size = max(path.stat().st_size for path in folder.glob(f"saved.{ending}")) / 1e6
            added = 100 * (own_cpu / cpu - 1), own_memory - memory, 1e3 * (own_start - start)
            print(
                f"{tool:<24}{added[0]:+13.1f}%{added[1]:+8.1f} MB{added[2]:+12.0f} ms{size:7.2f} MB"
            )
            if ending == "json":
                limits = zip((*added, size), (1, 20, 50, 1), strict=True)
                print("  " + " ".join(verdict(value, limit) for value, limit in limits))
        total = json.loads((folder / "saved.json").read_text())["total"]
        share = total["overhead"]["max"] / total["time"]["max"]
        print(f"By its own clock, flopwatch took {share:.2%}.")


if __name__ == "__main__":
    main()
