/* The threads share a loop evenly. */
#include "common.h"

FUNCTION void add_forces(void) {
#pragma omp parallel for schedule(dynamic)
  for (int row = 0; row < 200; ++row) COMPUTE(100);
}

int main(int argc, char** argv) {
  start(argc, argv);
  for (int step = 0; step < 100; ++step) {
    add_forces();
  }
  return MPI_Finalize();
}
