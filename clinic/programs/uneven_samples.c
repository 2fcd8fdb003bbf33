/* The ranks never meet, and one has most of the samples to take. */
#include "common.h"

FUNCTION void take_samples(long count) { COMPUTE(count); }

int main(int argc, char** argv) {
  start(argc, argv);
  for (int step = 0; step < 100; ++step) {
    take_samples(is_cured ? 9000 : 3000 + 12000 * rank);
  }
  return MPI_Finalize();
}
