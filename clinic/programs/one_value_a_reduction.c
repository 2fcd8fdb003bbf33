/* A histogram is summed over the ranks bin by bin. */
#include "common.h"

enum { BINS = 20000 };

FUNCTION void relax_cells(long cells) { COMPUTE(cells); }

FUNCTION void sum_histogram(int at_once) {
  static double bins[BINS];
  for (int i = 0; i < BINS; i += at_once)
    MPI_Allreduce(MPI_IN_PLACE, bins + i, at_once, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

int main(int argc, char** argv) {
  start(argc, argv);
  for (int step = 0; step < 100; ++step) {
    relax_cells(5000);
    sum_histogram(is_cured ? BINS : 1);
  }
  return MPI_Finalize();
}
