/* Solves Poisson's equation with PETSc. The options choose the solver, and plant the problems. */
#include <petscksp.h>

#define FUNCTION __attribute__((noinline)) static

/* Each entry may be integrated over many points. */
FUNCTION PetscScalar integrate(PetscScalar entry, PetscInt points) {
  PetscScalar weight = 1;
  for (PetscInt i = 0; i < points; ++i) weight = weight * 0.5 + 0.5 * entry / (entry + 1e-30 * i);
  return entry * weight;
}

static PetscErrorCode assemble(Mat matrix, PetscInt n, PetscInt points) {
  PetscInt first, end;
  PetscCall(MatGetOwnershipRange(matrix, &first, &end));
  for (PetscInt row = first; row < end; ++row) {
    const PetscInt columns[] = {row, row - n, row + n < n * n ? row + n : -1,
                                row % n > 0 ? row - 1 : -1, row % n < n - 1 ? row + 1 : -1};
    const PetscScalar entries[] = {integrate(4 + 1e-12 * row, points), -1, -1, -1, -1};
    PetscCall(MatSetValues(matrix, 1, &row, 5, columns, entries, INSERT_VALUES));
  }
  PetscCall(MatAssemblyBegin(matrix, MAT_FINAL_ASSEMBLY));
  return MatAssemblyEnd(matrix, MAT_FINAL_ASSEMBLY);
}

int main(int argc, char** argv) {
  PetscInt n = 400, solves = 1, points = 0;
  PetscBool changes_matrix = PETSC_FALSE;
  Mat matrix;
  Vec solution, source;
  KSP solver;
  PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
  PetscCall(PetscOptionsGetInt(NULL, NULL, "-n", &n, NULL));
  PetscCall(PetscOptionsGetInt(NULL, NULL, "-solves", &solves, NULL));
  PetscCall(PetscOptionsGetInt(NULL, NULL, "-points", &points, NULL));
  PetscCall(PetscOptionsGetBool(NULL, NULL, "-changes_matrix", &changes_matrix, NULL));
  PetscCall(MatCreateAIJ(PETSC_COMM_WORLD, PETSC_DECIDE, PETSC_DECIDE, n * n, n * n, 5, NULL, 2,
                         NULL, &matrix));
  PetscCall(assemble(matrix, n, points));
  PetscCall(MatCreateVecs(matrix, &solution, &source));
  PetscCall(VecSet(source, 1));
  PetscCall(KSPCreate(PETSC_COMM_WORLD, &solver));
  PetscCall(KSPSetOperators(solver, matrix, matrix));
  PetscCall(KSPSetType(solver, KSPCG));
  PetscCall(KSPSetFromOptions(solver));
  for (PetscInt solve = 0; solve < solves; ++solve) {
    if (changes_matrix) PetscCall(MatShift(matrix, 1e-9));
    PetscCall(KSPSolve(solver, source, solution));
  }
  PetscCall(KSPDestroy(&solver));
  PetscCall(VecDestroy(&solution));
  PetscCall(VecDestroy(&source));
  PetscCall(MatDestroy(&matrix));
  return PetscFinalize();
}
