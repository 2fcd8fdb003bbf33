/* Every rank builds its tables before MPI starts. */
#include "common.h"

FUNCTION void relax_cells(long cells) { COMPUTE(cells); }
FUNCTION void build_tables(long entries) { COMPUTE(entries + 1); }

int main(int argc, char** argv) {
  build_tables(argc > 1 ? 0 : 1600000);
  start(argc, argv);
  relax_cells(300000);
  sum_over_ranks();
  return MPI_Finalize();
}
