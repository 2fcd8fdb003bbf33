/* Each rank writes its results value by value. */
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "common.h"

enum { VALUES = 10000 };

FUNCTION void relax_cells(long cells) { COMPUTE(cells); }

FUNCTION void write_results(int file, int at_once) {
  static double results[VALUES];
  for (int i = 0; i < VALUES; i += at_once)
    check(write(file, results + i, sizeof(double) * at_once) > 0);
}

int main(int argc, char** argv) {
  start(argc, argv);
  char name[32];
  snprintf(name, sizeof name, "results%d.dat", rank);
  const int file = open(name, O_WRONLY | O_CREAT | O_TRUNC, 0600);
  for (int step = 0; step < 100; ++step) {
    relax_cells(5000);
    write_results(file, is_cured ? VALUES : 1);
  }
  return MPI_Finalize();
}
