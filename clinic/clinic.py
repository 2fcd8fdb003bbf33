"""Runs programs with one planted problem each, and healthy ones, and scores flopwatch's findings.

It needs two idle cores. The exit status is 1 if a target is missed."""

import argparse
import gzip
import json
import os
import re
import socket
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

from cases import HEALTHY, PLANTED, Case

PROGRAMS = Path(__file__).resolve().parent / "programs"
COMPILERS = {".c": "mpicc", ".cpp": "mpicxx", ".f90": "mpifort"}
Analysis = dict[str, Any]


@dataclass
class Clinic:
    flopwatch: Path
    petsc: Path
    folder: Path

    def build(self, case: Case) -> list[str]:
        """Returns the command that starts the job, with a place for flopwatch."""
        source, program = PROGRAMS / case.source, self.folder / case.name
        binding = ["--bind-to", "none" if case.ranks == 1 else "core"]
        launcher = ["mpiexec", *binding, "-n", str(case.ranks), "FLOPWATCH"]
        if source.suffix == ".py":
            return [*launcher, "/usr/bin/python3", str(source)]
        compiler = COMPILERS[source.suffix]
        flags = ["-D_GNU_SOURCE", "-O2", "-g", "-fopenmp", *case.flags.split()]
        if "REFERENCE_BLAS" in flags:
            blas = next(Path("/usr/lib").glob("*/blas/libblas.so.3"))
            flags[-1:] = [str(blas), f"-Wl,-rpath,{blas.parent}"]
        if case.source.startswith("petsc"):
            compiler, launcher[0], lib = "cc", str(self.petsc / "bin/mpiexec"), self.petsc / "lib"
            flags += [
                f"-I{self.petsc}/include",
                f"-L{lib}",
                f"-Wl,-rpath,{lib}",
                "-lpetsc",
                "-lmpi",
            ]
        subprocess.check_call([compiler, source, "-o", program, *flags], cwd=self.folder)
        return [*launcher, str(program)]

    def analyse(self, case: Case, command: list[str], name: str) -> Analysis:
        at = command.index("FLOPWATCH")
        profile = str(self.folder / f"{name}.json")
        run = [str(self.flopwatch), "run", "-o", profile, "--"]
        environment = {**os.environ, "OMP_NUM_THREADS": str(case.threads)}
        with tempfile.TemporaryDirectory() as scratch:
            job = [*command[:at], *run, *command[at + 1 :]]
            subprocess.run(job, cwd=scratch, env=environment, check=True, capture_output=True)
        view = [str(self.flopwatch), "view", profile, "-f", "analysis"]
        analysis: Analysis = json.loads(subprocess.check_output(view))
        return analysis


def store(clinic: Clinic, case: Case, folder: Path) -> None:
    """Saves the latest profile with its lines, and without what is particular to this machine."""
    view = [str(clinic.flopwatch), "view", f"{clinic.folder}/{case.name}.json", "-f", "json"]
    profile = json.loads(subprocess.check_output(view))
    del profile["provenance"]
    profile["run"] |= {"user": "user", "options": []}
    text = json.dumps(profile, separators=(",", ":"))
    text = re.sub(r'"(\.\.)?/[^"]*/([^"/]+)"', r'"/stored/\2"', text)
    text = text.replace(json.dumps(socket.gethostname()), '"host"')
    (folder / f"{case.name}.json.gz").write_bytes(gzip.compress(text.encode(), mtime=0))


def is_right(case: Case, analysis: Analysis) -> bool:
    if not analysis["findings"] or case.finding is None:
        return not analysis["findings"] and case.finding is None
    first = analysis["findings"][0]
    names = [first[key] or "" for key in ("function", "event", "file")]
    place = " ".join([*names, *(f"rank {rank}" for rank in first["ranks"])])
    return first["id"] == case.finding and all(each in place for each in case.place.split(", "))


def words_for(analysis: Analysis) -> str:
    first = next(iter(analysis["findings"]), None)
    return f"{first['id']} in {first['function']}, {first['ranks']}" if first else "nothing"


def examine(clinic: Clinic, case: Case, rounds: int) -> tuple[bool, bool | None]:
    """Whether every round was right, and whether the cure saved what the finding said."""
    command = clinic.build(case) + case.arguments.split()
    runs, cured = [], []
    for _ in range(rounds):
        runs.append(clinic.analyse(case, command, case.name))
        if case.cure:
            cured.append(clinic.analyse(case, command + case.cure.split(), f"{case.name}.cured"))
    wrong = [run for run in runs if not is_right(case, run)]
    line = f"{case.name:<26}{case.finding or 'healthy':<18}{rounds - len(wrong)} of {rounds}"
    is_near = None
    if cured and not wrong:
        said = median(run["findings"][0]["seconds"] for run in runs)
        saved = median(run["seconds"] for run in runs) - median(run["seconds"] for run in cured)
        is_near = abs(saved - said) <= said / 4
        line += f"   said {said:.2f} s, saved {saved:.2f} s{'' if is_near else ', which is off'}"
    print(line + (f"   WRONG: {words_for(wrong[0])}" if wrong else ""), flush=True)
    return not wrong, is_near


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path, help="where flopwatch is installed")
    parser.add_argument("--petsc", type=Path, required=True, help="where PETSc is installed")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", nargs="+", help="the names of some of the cases")
    parser.add_argument("--store", type=Path, help="a folder for profiles, as the tests have them")
    given = parser.parse_args()
    cases = [case for case in PLANTED + HEALTHY if not given.only or case.name in given.only]
    with tempfile.TemporaryDirectory() as folder:
        clinic = Clinic(
            given.prefix.resolve() / "bin/flopwatch", given.petsc.resolve(), Path(folder)
        )
        results = {case: examine(clinic, case, given.rounds) for case in cases}
        for case in cases if given.store else []:
            store(clinic, case, given.store)

    planted = [right for case, (right, _) in results.items() if case.finding]
    healthy = [right for case, (right, _) in results.items() if not case.finding]
    cures = [is_near for _, is_near in results.values() if is_near is not None]
    print(
        f"\nThe first finding is right in every run: {sum(planted)} of {len(planted)} (target 95%)"
    )
    print(f"Healthy programs without a finding: {sum(healthy)} of {len(healthy)} (target all)")
    print(f"Cures within a quarter of what was said: {sum(cures)} of {len(cures)} (target 10)")
    return 0 if sum(planted) >= 0.95 * len(planted) and all(healthy) and sum(cures) >= 10 else 1


if __name__ == "__main__":
    sys.exit(main())
