/* Each rank's load changes at random from step to step. */
#include <random>

#include "common.h"

[[gnu::noinline]] static void react(long cells) { COMPUTE(cells); }

int main(int argc, char** argv) {
  start(argc, argv);
  std::mt19937 random{static_cast<unsigned>(rank)};
  for (int step = 0; step < 300; ++step) {
    react(is_cured ? 3000 : random() % 4 == 0 ? 9000 : 1000);
    double border = 0;
    MPI_Sendrecv_replace(&border, 1, MPI_DOUBLE, 1 - rank, 0, 1 - rank, 0, MPI_COMM_WORLD,
                         MPI_STATUS_IGNORE);
  }
  return MPI_Finalize();
}
