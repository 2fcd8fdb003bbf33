/* Rank 0 waits for an outside program in each step. */
#include <poll.h>

#include "common.h"

FUNCTION void relax_cells(long cells) { COMPUTE(cells); }

FUNCTION void ask_coupled_model(void) { check(poll(NULL, 0, is_cured ? 0 : 50) == 0); }

int main(int argc, char** argv) {
  start(argc, argv);
  for (int step = 0; step < 15; ++step) {
    relax_cells(40000);
    if (rank == 0) ask_coupled_model();
    sum_over_ranks();
  }
  return MPI_Finalize();
}
