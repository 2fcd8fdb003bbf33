/* One rank runs the ocean, and the other the far cheaper ice. */
#include "common.h"

FUNCTION void step_ocean(long cells) { COMPUTE(cells); }
FUNCTION void step_ice(long cells) { COMPUTE(cells + 1); }

int main(int argc, char** argv) {
  start(argc, argv);
  for (int step = 0; step < 100; ++step) {
    rank == 0 ? step_ocean(12000) : step_ice(2000);
    sum_over_ranks();
  }
  return MPI_Finalize();
}
