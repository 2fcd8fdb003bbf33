"""Measures the CPU time that all of `flopwatch run` adds to GROMACS and to pw.x, on one rank."""

import argparse
import os
import subprocess
import tempfile
from pathlib import Path

from common import children_seconds, verdict

ROUNDS = 6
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


def cpu_seconds(command: list[str], folder: Path) -> float:
    before = children_seconds()
    environment = {**os.environ, "OMP_NUM_THREADS": "1", "GMX_MAXBACKUP": "-1"}
    subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
    return children_seconds() - before


def gromacs(folder: Path) -> list[str]:
    (folder / "topol.top").write_text(WATER)
    (folder / "grompp.mdp").write_text(DYNAMICS)
    for step in ("solvate -cs -box 4 -o conf.gro -p", "grompp"):
        cpu_seconds(["gmx_mpi", *step.split()], folder)
    return ["gmx_mpi", "mdrun", "-notunepme"]


def espresso(folder: Path) -> list[str]:
    (folder / "si.in").write_text(SILICON)
    return ["pw.x", "-in", "si.in"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path, help="where flopwatch is installed")
    run = [str(parser.parse_args().prefix.resolve() / "bin/flopwatch"), "run", "-o", "run.json"]
    print()
    for name, prepare in (("GROMACS", gromacs), ("pw.x", espresso)):
        with tempfile.TemporaryDirectory() as path:
            folder = Path(path)
            command = prepare(folder)
            rounds = [
                (cpu_seconds(command, folder), cpu_seconds([*run, "--", *command], folder))
                for _ in range(ROUNDS)
            ]
        alone = min(seconds for seconds, _ in rounds)
        watched = min(seconds for _, seconds in rounds)
        added = 100 * (watched / alone - 1)
        print(f"{name}, {alone:.2f} s on a core: flopwatch run {added:+.1f}% {verdict(added, 1.5)}")


if __name__ == "__main__":
    main()
