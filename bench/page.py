"""Measures the HTML report of a large job: its size, and how soon it can be used."""

import argparse
import subprocess
import tempfile
from pathlib import Path

from common import verdict

RANKS, EVENTS, TREE_NODES = 4096, 500, 20_000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build folder with simulated_job")
    programs = parser.parse_args().build / "bin"
    with tempfile.TemporaryDirectory() as folder:
        profile, page = Path(folder) / "run.json", Path(folder) / "run.html"
        shape = map(str, (RANKS, EVENTS, TREE_NODES))
        subprocess.check_output([programs / "simulated_job", *shape, profile])
        subprocess.check_call([programs / "flopwatch", "view", profile, "-o", page])
        seconds = float(subprocess.check_output(["node", Path(__file__).with_suffix(".js"), page]))
        megabytes = page.stat().st_size / 1e6
    print(
        f"The page of {RANKS} ranks, {EVENTS} events and {TREE_NODES} tree nodes:"
        f" {megabytes:.1f} MB {verdict(megabytes, 10)},"
        f" usable in {seconds:.2f} s {verdict(seconds, 2)}"
    )


if __name__ == "__main__":
    main()
