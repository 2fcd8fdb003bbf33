"""Building programs against the PETSc in PETSC_PREFIX, and against others."""

import os
import shutil
from pathlib import Path

import pytest


def petsc_prefix(run):
    prefix = Path(os.environ.get("PETSC_PREFIX", ""))
    if not (prefix / "include/petscsys.h").exists() or run.sanitize:
        pytest.skip("needs PETSc 3.25 in PETSC_PREFIX, and no sanitizer")
    return prefix


def other_petscs():
    """Those that `scripts/need other-petscs` has installed."""
    return sorted(Path(__file__).parents[2].glob("build/petsc-3.*"))


def build_against_petsc(run, source, *more_flags, prefix=None):
    prefix = prefix or petsc_prefix(run)
    flags = [f"-I{prefix}/include", f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib"]
    return run.compile(source, *flags, "-lpetsc", "-lmpi", *more_flags, compiler="cc")


def build_against_the_systems_petsc(run, source):
    flags = run("pkg-config", "--cflags", "--libs", "petsc", status=None)
    if flags.returncode != 0 or not shutil.which("mpicc") or run.sanitize:
        pytest.skip("needs the system's PETSc, and no sanitizer")
    return run.compile(source, *flags.stdout.split(), compiler="mpicc")
