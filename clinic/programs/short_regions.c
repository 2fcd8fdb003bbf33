/* The innermost loop is the parallel one. */
#include "common.h"

FUNCTION void scale_row(double* row) {
#pragma omp parallel for
  for (int i = 0; i < 16; ++i) row[i] *= 0.5;
}

int main(int argc, char** argv) {
  start(argc, argv);
  static double row[16];
  for (int step = 0; step < 100; ++step) {
    for (int i = 0; i < 10000; ++i) scale_row(row);
  }
  return MPI_Finalize();
}
