/* The border is exchanged value by value. */
#include "common.h"

enum { BORDER = 20000 };

FUNCTION void relax_cells(long cells) { COMPUTE(cells); }

FUNCTION void exchange_border(int at_once) {
  static double out[BORDER], in[BORDER];
  for (int i = 0; i < BORDER; i += at_once)
    MPI_Sendrecv(out + i, at_once, MPI_DOUBLE, 1 - rank, 0, in + i, at_once, MPI_DOUBLE, 1 - rank,
                 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

int main(int argc, char** argv) {
  start(argc, argv);
  for (int step = 0; step < 100; ++step) {
    relax_cells(5000);
    exchange_border(is_cured ? BORDER : 1);
  }
  return MPI_Finalize();
}
