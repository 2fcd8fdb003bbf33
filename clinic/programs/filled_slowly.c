/* One array is allocated at the start, and filled step by step. */
#include "common.h"

FUNCTION void relax_cells(long cells) { COMPUTE(cells); }

static char* volatile history;

int main(int argc, char** argv) {
  start(argc, argv);
  history = malloc(200000000);
  for (int step = 0; step < 100; ++step) {
    memset(history + step * 2000000L, 1, 2000000);
    relax_cells(10000);
    sum_over_ranks();
  }
  return MPI_Finalize();
}
