/* Neighbours exchange their whole fields, and need only the borders. */
#include "common.h"

enum { FIELD = 1 << 22 };

FUNCTION void relax_cells(long cells) { COMPUTE(cells); }

FUNCTION void exchange_field(int count) {
  static double out[FIELD], in[FIELD];
  MPI_Sendrecv(out, count, MPI_DOUBLE, 1 - rank, 0, in, count, MPI_DOUBLE, 1 - rank, 0,
               MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  out[0] = in[0];
}

int main(int argc, char** argv) {
  start(argc, argv);
  for (int step = 0; step < 150; ++step) {
    relax_cells(4000);
    exchange_field(is_cured ? 1000 : FIELD);
  }
  return MPI_Finalize();
}
