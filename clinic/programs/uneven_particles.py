"""The last rank has most of the particles."""

from mpi4py import MPI


def push_particles(count: int) -> float:
    position = 0.0
    for _ in range(count):
        position = position * 0.999 + 0.5
    return position


for _ in range(100):
    MPI.COMM_WORLD.allreduce(push_particles(100_000 + 300_000 * MPI.COMM_WORLD.rank))
