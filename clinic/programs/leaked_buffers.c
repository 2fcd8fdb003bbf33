/* Each step leaves a buffer behind. */
#include "common.h"

FUNCTION void relax_cells(long cells) { COMPUTE(cells); }

static char* volatile buffer;

int main(int argc, char** argv) {
  start(argc, argv);
  for (int step = 0; step < 100; ++step) {
    buffer = malloc(2000000);
    memset(buffer, step, 2000000);
    relax_cells(10000);
    sum_over_ranks();
  }
  return MPI_Finalize();
}
