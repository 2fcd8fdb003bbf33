/* Another process spins on the core of rank 1. */
#include <signal.h>
#include <unistd.h>

#include "common.h"

FUNCTION void relax_cells(long cells) { COMPUTE(cells); }

int main(int argc, char** argv) {
  start(argc, argv);
  const pid_t other = rank == 1 && !is_cured ? fork() : -1;
  while (other == 0) COMPUTE(1000);
  for (int step = 0; step < 20; ++step) {
    relax_cells(40000);
    sum_over_ranks();
  }
  if (other > 0) kill(other, SIGKILL);
  return MPI_Finalize();
}
