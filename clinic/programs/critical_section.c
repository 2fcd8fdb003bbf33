/* Most of each thread's work is in a critical section. */
#include "common.h"

FUNCTION void deposit_charge(void) {
#pragma omp parallel for
  for (int particle = 0; particle < 100; ++particle) {
    COMPUTE(10);
    if (is_cured) {
      COMPUTE(100);
    } else {
#pragma omp critical
      COMPUTE(100);
    }
  }
}

int main(int argc, char** argv) {
  start(argc, argv);
  for (int step = 0; step < 100; ++step) {
    deposit_charge();
  }
  return MPI_Finalize();
}
