/* Says that it is running, and then passes barriers until it is stopped. */
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Barrier(MPI_COMM_WORLD);
  puts("running");
  fflush(stdout);
  for (;;) {
    usleep(50000);
    MPI_Barrier(MPI_COMM_WORLD);
  }
}
