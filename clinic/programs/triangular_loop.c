/* A static schedule gives one thread the long rows of a triangle. */
#include <omp.h>

#include "common.h"

FUNCTION void add_pair_forces(void) {
  omp_set_schedule(omp_sched_static, is_cured ? 1 : 0);
#pragma omp parallel for schedule(runtime)
  for (int row = 0; row < 200; ++row) COMPUTE(row);
}

int main(int argc, char** argv) {
  start(argc, argv);
  for (int step = 0; step < 100; ++step) {
    add_pair_forces();
  }
  return MPI_Finalize();
}
