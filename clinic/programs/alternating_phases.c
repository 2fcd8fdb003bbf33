/* Each of a step's two phases is mostly one rank's. */
#include "common.h"

FUNCTION void move_fluid(long cells) { COMPUTE(cells); }
FUNCTION void move_solid(long cells) { COMPUTE(cells + 1); }

int main(int argc, char** argv) {
  start(argc, argv);
  for (int step = 0; step < 100; ++step) {
    move_fluid(is_cured ? 4500 : rank == 0 ? 8000 : 1000);
    sum_over_ranks();
    move_solid(is_cured ? 4500 : rank == 0 ? 1000 : 8000);
    sum_over_ranks();
  }
  return MPI_Finalize();
}
