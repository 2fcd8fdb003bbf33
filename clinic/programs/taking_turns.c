/* A sweep passes from one rank to the next and back, so only one works at a time. */
#include "common.h"

FUNCTION void sweep(long cells) { COMPUTE(cells); }

int main(int argc, char** argv) {
  start(argc, argv);
  for (int step = 0; step < 100; ++step) {
    double front = 0;
    if (rank == 1) MPI_Recv(&front, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    sweep(6000);
    MPI_Send(&front, 1, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD);
    if (rank == 0) MPI_Recv(&front, 1, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  return MPI_Finalize();
}
