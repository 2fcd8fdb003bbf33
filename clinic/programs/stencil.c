/* Jacobi's method on a ring of ranks. */
#include "common.h"

enum { ROWS = 100, COLUMNS = 500 };

FUNCTION void relax_rows(double (*to)[COLUMNS], double (*from)[COLUMNS]) {
  for (int i = 1; i <= ROWS; ++i) {
    for (int j = 1; j < COLUMNS - 1; ++j)
      to[i][j] = 1 + (from[i - 1][j] + from[i + 1][j] + from[i][j - 1] + from[i][j + 1]) / 4.1;
  }
}

int main(int argc, char** argv) {
  start(argc, argv);
  static double grids[2][ROWS + 2][COLUMNS];
  for (int step = 0; step < 1000; ++step) {
    for (int i = 0; i < 10; ++i) relax_rows(grids[1 - i % 2], grids[i % 2]);
    MPI_Sendrecv(grids[0][ROWS], COLUMNS, MPI_DOUBLE, (rank + 1) % ranks, 0, grids[0][0], COLUMNS,
                 MPI_DOUBLE, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  return MPI_Finalize();
}
