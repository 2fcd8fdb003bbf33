/* Rank 1 needs what rank 0 takes long to prepare. */
#include "common.h"

FUNCTION void prepare_block(long cells) { COMPUTE(cells); }
FUNCTION void use_block(long cells) { COMPUTE(cells + 1); }

int main(int argc, char** argv) {
  start(argc, argv);
  static double block[100];
  for (int step = 0; step < 100; ++step) {
    if (rank == 0) {
      prepare_block(is_cured ? 7500 : 12000);
      MPI_Send(block, 100, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD);
    } else {
      MPI_Recv(block, 100, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      use_block(is_cured ? 7500 : 3000);
    }
  }
  return MPI_Finalize();
}
