/* One rank only analyses the other's results, which takes little. */
#include "common.h"

FUNCTION void simulate(long cells) { COMPUTE(cells); }
FUNCTION void analyse(long cells) { COMPUTE(cells + 1); }

FUNCTION void serve_analysis(void) {
  for (int step = 0; step < 100; ++step) {
    MPI_Barrier(MPI_COMM_WORLD);
    analyse(1000);
  }
}

FUNCTION void run_simulation(void) {
  for (int step = 0; step < 100; ++step) {
    simulate(12000);
    MPI_Barrier(MPI_COMM_WORLD);
  }
}

int main(int argc, char** argv) {
  start(argc, argv);
  if (rank == 0) run_simulation();
  if (rank == 1) serve_analysis();
  return MPI_Finalize();
}
