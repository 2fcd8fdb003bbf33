/* An MPI program that links only the core. */
#include <flopwatch/flopwatch.h>
#include <mpi.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  flopwatch_add_flops(1000);
  MPI_Finalize();
  return 0;
}
