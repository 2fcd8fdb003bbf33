"""Compares the report's estimate of flopwatch's cost with the real one, where that is greatest."""

import argparse
import json
import tempfile
from pathlib import Path

from common import build, cost_of, package_flags, verdict

# Each with the most times longer that it may take.
USES: dict[str, tuple[str, float | None]] = {
    "waitany": ("MPI_Waitany, 10,000 requests", 2),
    "testany": ("MPI_Testany, 1,000 requests", 2),
    "testall": ("MPI_Testall, 1,000 requests", 2),
    "polls": ("MPI_Testany, one request", None),
    "one_thread": ("Events beside another thread", None),
    "many_threads": ("Events beside 63 threads", None),
}
ROUNDS = 7


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path, help="where flopwatch is installed")
    prefix = parser.parse_args().prefix.resolve()
    with tempfile.TemporaryDirectory() as name:
        saved = Path(name) / "run.json"
        flags = package_flags(prefix, "flopwatch")
        program = build(Path(name) / "costly", "mpicc", "costly.c", flags)
        under_run = prefix / "bin/flopwatch", "run", "-o", saved, "--", program

        def profiled(use: str) -> tuple[float, float]:
            seconds = float(cost_of(*under_run, use).output)
            return seconds, json.loads(saved.read_text())["total"]["overhead"]["max"]

        print(f"\n{'Under flopwatch run':<32}{'added ms':>9}  {'times longer':<28}estimated share")
        for use, (title, at_most) in USES.items():
            rounds = [(float(cost_of(program, use).output), profiled(use)) for _ in range(ROUNDS)]
            bare = min(alone for alone, _ in rounds)
            seconds, estimate = min(both for _, both in rounds)
            added = seconds - bare
            longer = (
                f"{seconds / bare:.2f} {verdict(seconds / bare, at_most)}" if "MPI" in title else ""
            )
            share = (
                f"{estimate / added:.2f} {verdict(estimate / added, at_least=0.5)}"
                if added > 0
                else ""
            )
            print(f"{title:<32}{1e3 * added:9.1f}  {longer:<28}{share}")


if __name__ == "__main__":
    main()
