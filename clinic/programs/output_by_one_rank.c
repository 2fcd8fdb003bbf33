/* Rank 0 writes the whole field, in large pieces. */
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "common.h"

enum { FIELD = 1 << 22 };

FUNCTION void relax_cells(long cells) { COMPUTE(cells); }

FUNCTION void write_field(int file, int pieces) {
  static char field[FIELD] = {1};
  for (int i = 0; i < pieces; ++i) check(pwrite(file, field, FIELD, 0) > 0);
}

int main(int argc, char** argv) {
  start(argc, argv);
  char name[32];
  snprintf(name, sizeof name, "field%d.dat", rank);
  const int file = open(name, O_WRONLY | O_CREAT | O_TRUNC, 0600);
  for (int step = 0; step < 100; ++step) {
    relax_cells(3000);
    if (is_cured || rank == 0) write_field(file, is_cured ? 12 : 24);
    sum_over_ranks();
  }
  return MPI_Finalize();
}
