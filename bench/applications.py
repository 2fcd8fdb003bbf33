"""Measures the CPU time that all of `flopwatch run` adds to LAMMPS, GROMACS and pw.x, on one rank.

A machine's speed varies by more than that from one run to the next. So the two runs of a pair share
one core at the same time, and meet the same conditions."""

import argparse
import os
import re
import subprocess
import tempfile
from pathlib import Path
from statistics import median

from common import verdict

PAIRS = 5
MELT = Path("/usr/share/lammps/examples/melt/in.melt")
WATER = """#include "oplsaa.ff/forcefield.itp"
#include "oplsaa.ff/spce.itp"
[ system ]
water
[ molecules ]
"""
DYNAMICS = "integrator=md\nnsteps=400\ndt=0.002\ncoulombtype=PME\ngen-vel=yes\ngen-seed=1\n"
SILICON = """&control
 pseudo_dir='/usr/share/espresso/pseudo'
/
&system
 ibrav=2, celldm(1)=10.2, nat=2, ntyp=1, ecutwfc=50, nbnd=12
/
&electrons
/
ATOMIC_SPECIES
 Si 28.086 Si.pz-vbc.UPF
ATOMIC_POSITIONS alat
 Si 0 0 0
 Si 0.25 0.25 0.25
K_POINTS automatic
 4 4 4 1 1 1
"""


def start(command: list[str], folder: Path) -> subprocess.Popen[bytes]:
    pinned = ["taskset", "-c", str(min(os.sched_getaffinity(0))), *command]
    environment = {**os.environ, "OMP_NUM_THREADS": "1", "GMX_MAXBACKUP": "-1"}
    quiet = subprocess.DEVNULL
    return subprocess.Popen(pinned, cwd=folder, env=environment, stdout=quiet, stderr=quiet)


def cpu_seconds(process: subprocess.Popen[bytes]) -> float:
    _, process.returncode, usage = os.wait4(process.pid, 0)
    if process.returncode != 0:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return float(usage.ru_utime + usage.ru_stime)


def lammps(folder: Path) -> list[str]:
    (folder / "in.melt").write_text(re.sub(r"(?m)^run.*", "run 2000", MELT.read_text()))
    return ["lmp", "-in", "in.melt", "-log", "none"]


def gromacs(folder: Path) -> list[str]:
    (folder / "topol.top").write_text(WATER)
    (folder / "grompp.mdp").write_text(DYNAMICS)
    for step in ("solvate -cs -box 4 -o conf.gro -p", "grompp"):
        cpu_seconds(start(["gmx_mpi", *step.split()], folder))
    return ["gmx_mpi", "mdrun", "-notunepme"]


def espresso(folder: Path) -> list[str]:
    (folder / "si.in").write_text(SILICON)
    return ["pw.x", "-in", "si.in"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path, help="where flopwatch is installed")
    run = [str(parser.parse_args().prefix.resolve() / "bin/flopwatch"), "run", "-o", "run.json"]
    print()
    for name, prepare in (("LAMMPS", lammps), ("GROMACS", gromacs), ("pw.x", espresso)):
        with tempfile.TemporaryDirectory() as one, tempfile.TemporaryDirectory() as other:
            alone, watched = prepare(Path(one)), [*run, "--", *prepare(Path(other))]
            pairs = []
            for _ in range(PAIRS):
                processes = start(alone, Path(one)), start(watched, Path(other))
                pairs.append([cpu_seconds(process) for process in processes])
        added = sorted(100 * (after / before - 1) for before, after in pairs)
        print(
            f"{name}, {pairs[0][0]:.1f} s on a core: flopwatch run {median(added):+.1f}%, "
            f"from {added[0]:+.1f} to {added[-1]:+.1f} {verdict(median(added), 1.5)}"
        )


if __name__ == "__main__":
    main()
