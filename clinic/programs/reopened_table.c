/* A table is opened anew for every look into it. */
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "common.h"

FUNCTION void relax_cells(long cells) { COMPUTE(cells); }

FUNCTION void look_up(const char* table) {
  for (int i = 0; i < 2500; ++i) check(close(open(table, O_RDONLY)) == 0);
}

int main(int argc, char** argv) {
  start(argc, argv);
  char name[32];
  snprintf(name, sizeof name, "table%d.dat", rank);
  const int file = open(name, O_WRONLY | O_CREAT | O_TRUNC, 0600);
  check(close(file) == 0);
  for (int step = 0; step < 100; ++step) {
    relax_cells(4000);
    look_up(name);
    sum_over_ranks();
  }
  return MPI_Finalize();
}
