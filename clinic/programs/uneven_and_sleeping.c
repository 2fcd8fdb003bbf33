/* All ranks sleep a little, and one has far more cells. */
#include <unistd.h>

#include "common.h"

FUNCTION void relax_cells(long cells) { COMPUTE(cells); }

int main(int argc, char** argv) {
  start(argc, argv);
  for (int step = 0; step < 100; ++step) {
    relax_cells(is_cured ? 7500 : 2000 + 11000 * rank);
    usleep(5000);
    sum_over_ranks();
  }
  return MPI_Finalize();
}
