/* 60 steps that get slower, that leak on rank 1, or that do neither. Each has a varying number of
 * reductions, and ends in a broadcast. */
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

#include "../spin.h"

static char* volatile kept;

static void allocate(size_t bytes) {
  kept = malloc(bytes);
  memset(kept, 1, bytes);
}

__attribute__((noinline)) static void search(int step) { spin(0.001 * (step + 1)); }
__attribute__((noinline)) static void solve(void) { spin(0.02); }

int main(int argc, char** argv) {
  int rank = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  allocate(100000000);
  for (int step = 0; step < 60; ++step) {
    strcmp(argv[1], "slowing") == 0 ? search(step) : solve();
    if (strcmp(argv[1], "leaking") == 0 && rank == 1) allocate(4000000);
    for (int i = 0; i < 2 + step % 3; ++i)
      MPI_Allreduce(MPI_IN_PLACE, &argc, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    MPI_Bcast(&argc, 1, MPI_INT, 0, MPI_COMM_WORLD);
  }
  return MPI_Finalize();
}
