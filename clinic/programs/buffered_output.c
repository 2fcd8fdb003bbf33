/* Each rank fills its memory once, and now and then writes through a buffer. */
#include <stdio.h>

#include "common.h"

FUNCTION void relax_cells(long cells) { COMPUTE(cells); }

int main(int argc, char** argv) {
  start(argc, argv);
  char name[32];
  snprintf(name, sizeof name, "output%d.txt", rank);
  FILE* const file = fopen(name, "w");
  char* const state = malloc(100000000);
  memset(state, 1, 100000000);
  for (int step = 0; step < 100; ++step) {
    relax_cells(12000);
    for (int i = 0; step % 10 == 0 && i < 1000; ++i) fprintf(file, "%d %d\n", step, state[i]);
    sum_over_ranks();
  }
  free(state);
  check(fclose(file) == 0);
  return MPI_Finalize();
}
