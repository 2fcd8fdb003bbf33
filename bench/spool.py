"""Starts many jobs at once into one spool, and times `flopwatch jobs` on a large one."""

import argparse
import json
import re
import subprocess
import tempfile
from pathlib import Path

from common import build, cost_of, verdict

AT_ONCE = 200
STORED = 10_000


def jobs_in(flopwatch: Path, spool: Path) -> int:
    report = json.loads(subprocess.check_output([flopwatch, "jobs", spool, "-f", "json"]))
    return int(report["total"]["jobs"])


def start_many(flopwatch: Path, folder: Path) -> None:
    """Each is an MPI program of one rank. MPICH's need no daemon."""
    program = build(folder / "job", "mpicc.mpich", "short_job.c", [])
    spool = folder / "spool"
    command = [str(flopwatch), "run", "--quiet", "-o", f"{spool}/", "--", program]
    jobs = [subprocess.Popen(command) for _ in range(AT_ONCE)]
    failed = sum(job.wait() != 0 for job in jobs)
    readable = jobs_in(flopwatch, spool)
    print(
        f"\n{AT_ONCE} jobs at once: {failed} failed, {len(list(spool.iterdir()))} files, "
        f"{readable} readable profiles {verdict(readable, at_least=AT_ONCE)}"
    )


def read_many(flopwatch: Path, profile: str, folder: Path) -> None:
    folder.mkdir()
    for number in range(STORED):
        (folder / f"{number}.json").write_text(re.sub(r'(?<="job": ")[^"]*', str(number), profile))
    report = folder / "jobs.csv"
    seconds, megabytes, *_ = cost_of(flopwatch, "jobs", folder, "-o", report)
    rows = len(report.read_text().splitlines()) - 1
    print(
        f"jobs of {rows:,} profiles of {len(profile) / 1000:.0f} kB: {seconds:.1f} s "
        f"{verdict(seconds, 30)}, {megabytes:.0f} MB {verdict(megabytes, 200)}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path, help="where flopwatch is installed")
    flopwatch = parser.parse_args().prefix.resolve() / "bin/flopwatch"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        start_many(flopwatch, folder)
        profile = folder / "lammps.json"
        melt = (
            "lmp",
            "-in",
            "/usr/share/lammps/examples/melt/in.melt",
            "-log",
            "none",
            "-screen",
            "none",
        )
        run = "mpiexec", "-n", "2", str(flopwatch), "run", "--quiet", "-o", str(profile), "--"
        subprocess.run([*run, *melt], check=True)
        read_many(flopwatch, profile.read_text(), folder / "stored")


if __name__ == "__main__":
    main()
