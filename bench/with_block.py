"""What a `with` block and a decorated call cost, timed as in timing.h.

The first argument is flopwatch or petsc4py, and the rest are options.
"""

import sys
import timeit
from typing import Any

REPEATS, SAMPLES = 16000, 31


def nothing() -> None:
    pass


event: Any
if sys.argv[1] == "petsc4py":
    import petsc4py

    petsc4py.init(sys.argv[1:])
    from petsc4py import PETSc

    event = PETSc.Log.Event("Event")
    decorated = PETSc.Log.EventDecorator("Event")(nothing)
else:
    import flopwatch

    flopwatch.init()
    event = flopwatch.Event("Event")
    decorated = event(nothing)

for case, statement in (("block", "with event: pass"), ("decorated", "decorated()")):
    best = min(timeit.repeat(statement, globals=globals(), number=REPEATS, repeat=SAMPLES))
    print(f"bench {case} {1e9 * best / REPEATS:.4f}")
