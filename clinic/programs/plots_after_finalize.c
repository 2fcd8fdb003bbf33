/* Rank 0 draws the plots after MPI has ended. */
#include "common.h"

FUNCTION void relax_cells(long cells) { COMPUTE(cells); }
FUNCTION void draw_plots(long points) { COMPUTE(points + 1); }

int main(int argc, char** argv) {
  start(argc, argv);
  relax_cells(300000);
  sum_over_ranks();
  MPI_Finalize();
  if (rank == 0 && !is_cured) draw_plots(1600000);
}
