/* A PETSc program with a flopwatch event of its own. It starts PETSc twice. */
#include <flopwatch/flopwatch.h>
#include <petscvec.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const flopwatch_event mine = flopwatch_event_register("Mine");
  for (int round = 0; round < 2; ++round) {
    Vec vector;
    PetscScalar product;
    PetscCall(PetscInitializeNoArguments());
    PetscCall(VecCreateMPI(PETSC_COMM_WORLD, 10, PETSC_DECIDE, &vector));
    PetscCall(PetscLogFlops(1000));
    flopwatch_event_begin(mine);
    PetscCall(VecDot(vector, vector, &product));
    PetscCall(PetscLogFlops(100));
    flopwatch_event_end(mine);
    PetscCall(VecDestroy(&vector));
    PetscCall(PetscFinalize());
  }
  return MPI_Finalize();
}
