/* The whole field is transposed in each step. */
#include "common.h"

enum { FIELD = 1 << 22 };

FUNCTION void relax_cells(long cells) { COMPUTE(cells); }

FUNCTION void transpose(void) {
  static double out[FIELD], in[FIELD];
  memset(out, rank, 64);
  check(MPI_Alltoall(out, FIELD / ranks, MPI_DOUBLE, in, FIELD / ranks, MPI_DOUBLE,
                     MPI_COMM_WORLD) == MPI_SUCCESS);
}

int main(int argc, char** argv) {
  start(argc, argv);
  for (int step = 0; step < 150; ++step) {
    relax_cells(4000);
    transpose();
  }
  return MPI_Finalize();
}
