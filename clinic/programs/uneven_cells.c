/* The last rank has three times the cells of the first. */
#include "common.h"

FUNCTION void relax_cells(long cells) { COMPUTE(cells); }

int main(int argc, char** argv) {
  start(argc, argv);
  for (int step = 0; step < 100; ++step) {
    relax_cells(is_cured ? 10000 : 5000 + 10000 * rank);
    sum_over_ranks();
  }
  return MPI_Finalize();
}
