/* Rank 0 does something else, and never starts PETSc. */
#include <petscsys.h>

int main(int argc, char** argv) {
  int rank = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_split(MPI_COMM_WORLD, rank == 0, rank, &PETSC_COMM_WORLD);
  if (rank != 0) {
    PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
    PetscCall(PetscLogFlops(1000));
    PetscCall(PetscFinalize());
  }
  MPI_Barrier(MPI_COMM_WORLD);
  return MPI_Finalize();
}
