/* The ranks take equally many samples, and meet only at the end. */
#include "common.h"

FUNCTION void take_samples(long count) { COMPUTE(count); }

int main(int argc, char** argv) {
  start(argc, argv);
  for (int step = 0; step < 100; ++step) {
    take_samples(12000);
  }
  sum_over_ranks();
  return MPI_Finalize();
}
