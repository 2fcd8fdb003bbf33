"""The solves of petsc_solve.c, through petsc4py."""

from petsc4py import PETSc


def solve(size):
    matrix = PETSc.Mat().createAIJ([size, size], nnz=(3, 1))
    for row in range(*matrix.getOwnershipRange()):
        columns = [row - 1, row, row + 1 if row + 1 < size else -1]
        matrix.setValues([row], columns, [-1, 2, -1])
    matrix.assemble()
    solution, load = matrix.createVecs()
    load.set(1)
    solver = PETSc.KSP().create()
    solver.setOperators(matrix)
    solver.setFromOptions()
    solver.solve(load, solution)


solve(20)
with PETSc.Log.Stage("Larger"):
    solve(100)
