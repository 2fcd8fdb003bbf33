"""The largest eigenvalue of a matrix whose rows the ranks share.

mpiexec -n 2 python power_method.py -log_view
"""

import numpy
from mpi4py import MPI

import flopwatch

ROWS, STEPS = 500, 100
world = MPI.COMM_WORLD


@flopwatch.Event("MatMult")
def multiply(rows: numpy.ndarray, vector: numpy.ndarray) -> numpy.ndarray:
    product = numpy.empty_like(vector)
    world.Allgather(rows @ vector, product)
    flopwatch.add_flops(2 * rows.size)
    return product


flopwatch.init()
with flopwatch.Stage("Setup"):
    matrix = numpy.random.default_rng(world.rank).random((ROWS, ROWS * world.size))
    guess = numpy.ones(ROWS * world.size)

with flopwatch.Stage("Solve"):
    for _ in range(STEPS):
        guess = multiply(matrix, guess)
        with flopwatch.Event("Normalise"):
            eigenvalue = numpy.linalg.norm(guess)
            guess /= eigenvalue
            flopwatch.add_flops(3 * guess.size)

if world.rank == 0:
    print(f"The largest eigenvalue is {eigenvalue:.1f}")
