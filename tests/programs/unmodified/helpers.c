/* Runs its first argument as a shell command before MPI starts, and again while it runs. */
#include <mpi.h>
#include <stdlib.h>

int main(int argc, char** argv) {
  int failures = system(argv[1]) != 0;
  MPI_Init(&argc, &argv);
  MPI_Barrier(MPI_COMM_WORLD);
  failures += system(argv[1]) != 0;
  MPI_Finalize();
  return failures;
}
