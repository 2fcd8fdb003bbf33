"""Measures what an installed flopwatch takes to record a long timeline, and to convert it."""

import argparse
import math
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from common import build, cost_of, package_flags, verdict

PAIRS = 50_000_000
CASES = {
    "floor": ("floor", ""),
    "Pair, timeline on": ("plain", "-log_timeline tl"),
    "The same, add_flops inside": ("flops", "-log_timeline tl"),
    "Pair, timeline and summary": ("plain", "-log_timeline tl -log_view :/dev/null"),
}


def record(program: Path, case: str) -> list[float]:
    """For a pair: the recording thread's nanoseconds, the writer's, and the bytes."""
    work, options = CASES[case]
    shutil.rmtree(program.parent / "tl", ignore_errors=True)
    environment = {**os.environ, "FLOPWATCH_OPTIONS": options}
    command = [str(program), str(PAIRS), work]
    times = subprocess.check_output(command, env=environment, cwd=program.parent).split()
    size = sum(path.stat().st_size for path in program.parent.glob("tl/*"))
    return [*map(float, times), size / PAIRS]


def print_recording(program: Path, rounds: int) -> None:
    best = {case: [math.inf] * 3 for case in CASES}
    for _ in range(rounds):
        for case in CASES:
            best[case] = [min(pair) for pair in zip(best[case], record(program, case), strict=True)]
    floor = best.pop("floor")[0]
    print(f"\nOver {PAIRS:,} pairs of 1,000 events, in processor time; the floor is {floor:.2f} ns")
    for case, (own, writer, size) in best.items():
        limit = 1.6 if case == "Pair, timeline on" else None
        print(
            f"{case:<30}{own:6.2f} ns {own / floor:5.2f} floors {verdict(own / floor, limit):<20}"
            f"writer {writer:5.2f} ns {size:6.2f} bytes {verdict(size, 12)}"
        )


def print_conversion(command: Path, folder: Path, kind: str, output: str) -> None:
    seconds, megabytes, *_ = cost_of(
        command, "timeline", folder / "tl", "-f", kind, "-o", folder / output
    )
    print(
        f"Converting them to {kind:<8}{seconds:9.1f} s {megabytes:5.0f} MB"
        f" {verdict(megabytes, 200)}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path, help="where flopwatch is installed")
    parser.add_argument("--rounds", type=int, default=5, help="how often to run each program")
    arguments = parser.parse_args()
    prefix = arguments.prefix.resolve()
    with tempfile.TemporaryDirectory() as name:
        program = Path(name) / "long_timeline"
        build(program, "cc", "long_timeline.c", package_flags(prefix, "flopwatch"))
        print_recording(program, arguments.rounds)
        for kind, output in (("chrome", "/dev/null"), ("otf2", "archive")):
            print_conversion(prefix / "bin" / "flopwatch", program.parent, kind, output)


if __name__ == "__main__":
    main()
