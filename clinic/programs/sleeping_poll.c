/* Each step sleeps before it looks for a stop file. */
#include <unistd.h>

#include "common.h"

FUNCTION void relax_cells(long cells) { COMPUTE(cells); }

FUNCTION int is_told_to_stop(void) {
  if (!is_cured) usleep(8000);
  return access("stop", F_OK) == 0;
}

int main(int argc, char** argv) {
  start(argc, argv);
  for (int step = 0; step < 100; ++step) {
    relax_cells(5000);
    if (is_told_to_stop()) break;
    sum_over_ranks();
  }
  return MPI_Finalize();
}
