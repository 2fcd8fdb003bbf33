/* One rank has two fifths more cells, and neighbours exchange their borders. */
#include "common.h"

FUNCTION void relax_cells(long cells) { COMPUTE(cells); }

int main(int argc, char** argv) {
  start(argc, argv);
  static double border[500];
  for (int step = 0; step < 100; ++step) {
    relax_cells(is_cured ? 12000 : rank == 0 ? 14000 : 10000);
    MPI_Sendrecv_replace(border, 500, MPI_DOUBLE, 1 - rank, 0, 1 - rank, 0, MPI_COMM_WORLD,
                         MPI_STATUS_IGNORE);
  }
  return MPI_Finalize();
}
