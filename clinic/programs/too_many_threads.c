/* Each rank starts eight threads on its one core. */
#include "common.h"

FUNCTION void relax_cells(long cells) { COMPUTE(cells); }

int main(int argc, char** argv) {
  start(argc, argv);
  for (int step = 0; step < 100; ++step) {
#pragma omp parallel num_threads(8)
    relax_cells(1500);
    sum_over_ranks();
  }
  return MPI_Finalize();
}
