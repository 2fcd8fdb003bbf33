/* Each rank saves its whole state in every step. */
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "common.h"

enum { STATE = 1 << 22 };

FUNCTION void relax_cells(long cells) { COMPUTE(cells); }

FUNCTION void save_checkpoint(int file) {
  static char state[STATE] = {1};
  for (int i = 0; i < 16; ++i) check(pwrite(file, state, STATE, 0) > 0);
}

int main(int argc, char** argv) {
  start(argc, argv);
  char name[32];
  snprintf(name, sizeof name, "checkpoint%d.dat", rank);
  const int file = open(name, O_WRONLY | O_CREAT | O_TRUNC, 0600);
  for (int step = 0; step < 100; ++step) {
    relax_cells(5000);
    if (!is_cured || step == 99) save_checkpoint(file);
    sum_over_ranks();
  }
  return MPI_Finalize();
}
