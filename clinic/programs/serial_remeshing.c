/* Rank 0 remeshes for all. */
#include "common.h"

FUNCTION void relax_cells(long cells) { COMPUTE(cells); }
FUNCTION void remesh(long cells) { COMPUTE(cells + 1); }

int main(int argc, char** argv) {
  start(argc, argv);
  static double mesh[1000];
  for (int step = 0; step < 100; ++step) {
    if (is_cured || rank == 0) remesh(is_cured ? 10000 / ranks : 10000);
    MPI_Bcast(mesh, 1000, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    relax_cells(5000);
    sum_over_ranks();
  }
  return MPI_Finalize();
}
