"""Building programs against the PETSc in PETSC_PREFIX."""

import os

import pytest


def build_against_petsc(run, source):
    prefix = os.environ.get("PETSC_PREFIX", "")
    if not os.path.exists(f"{prefix}/include/petscsys.h") or run.sanitize:
        pytest.skip("needs PETSc 3.25 in PETSC_PREFIX, and no sanitizer")
    flags = [f"-I{prefix}/include", f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib"]
    run("cc", run.source / "tests/programs" / source, "-o", "program", *flags, "-lpetsc", "-lmpi")
    return run.folder / "program"
