/* A small solve in real PETSc, which knows nothing of flopwatch. */
#include <petscksp.h>

static PetscErrorCode solve(PetscInt size) {
  Mat matrix;
  Vec solution;
  Vec load;
  KSP solver;
  PetscInt first;
  PetscInt last;
  PetscCall(MatCreateAIJ(PETSC_COMM_WORLD, PETSC_DECIDE, PETSC_DECIDE, size, size, 3, NULL, 1, NULL,
                         &matrix));
  PetscCall(MatGetOwnershipRange(matrix, &first, &last));
  for (PetscInt row = first; row < last; ++row) {
    const PetscInt columns[] = {row - 1, row, row + 1 < size ? row + 1 : -1};
    const PetscScalar values[] = {-1, 2, -1};
    PetscCall(MatSetValues(matrix, 1, &row, 3, columns, values, INSERT_VALUES));
  }
  PetscCall(MatAssemblyBegin(matrix, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(matrix, MAT_FINAL_ASSEMBLY));
  PetscCall(MatCreateVecs(matrix, &solution, &load));
  PetscCall(VecSet(load, 1));
  PetscCall(KSPCreate(PETSC_COMM_WORLD, &solver));
  PetscCall(KSPSetOperators(solver, matrix, matrix));
  PetscCall(KSPSetFromOptions(solver));
  PetscCall(KSPSolve(solver, load, solution));
  PetscCall(KSPDestroy(&solver));
  PetscCall(VecDestroy(&load));
  PetscCall(VecDestroy(&solution));
  return MatDestroy(&matrix);
}

/* Older versions take only one spec in -log_view. */
static PetscErrorCode write_csv(void) {
  PetscViewer viewer;
  PetscCall(PetscViewerASCIIOpen(PETSC_COMM_WORLD, "csv", &viewer));
  PetscCall(PetscViewerPushFormat(viewer, PETSC_VIEWER_ASCII_CSV));
  PetscCall(PetscLogView(viewer));
  return PetscViewerDestroy(&viewer);
}

int main(int argc, char** argv) {
  PetscLogStage stage;
  PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
  PetscCall(solve(20));
  PetscCall(PetscLogStageRegister("Larger", &stage));
  PetscCall(PetscLogStagePush(stage));
  PetscCall(solve(100));
  PetscCall(PetscLogStagePop());
  if (getenv("ALSO_CSV")) PetscCall(write_csv());
  return PetscFinalize();
}
