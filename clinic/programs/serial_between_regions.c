/* Only a small part of each step is parallel. */
#include "common.h"

FUNCTION void relax_cells(long cells) { COMPUTE(cells); }
FUNCTION void sort_particles(long count) { COMPUTE(count + 1); }

int main(int argc, char** argv) {
  start(argc, argv);
  for (int step = 0; step < 100; ++step) {
#pragma omp parallel
    relax_cells(2000);
    if (is_cured) {
#pragma omp parallel
      sort_particles(5000);
    } else {
      sort_particles(10000);
    }
  }
  return MPI_Finalize();
}
