/* Each step searches a history that only grows. */
#include "common.h"

[[gnu::noinline]] static void relax_cells(long cells) { COMPUTE(cells); }
[[gnu::noinline]] static void search_history(long entries) { COMPUTE(entries + 1); }

int main(int argc, char** argv) {
  start(argc, argv);
  for (int step = 0; step < 200; ++step) {
    relax_cells(2000);
    search_history(is_cured ? 0 : 50L * step);
    sum_over_ranks();
  }
  return MPI_Finalize();
}
