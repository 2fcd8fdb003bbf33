/* Rank 0 flushes its log after every line. */
#include <fstream>

#include "common.h"

[[gnu::noinline]] static void relax_cells(long cells) { COMPUTE(cells); }

[[gnu::noinline]] static void write_probes(std::ofstream& log) {
  for (int probe = 0; probe < 8000; ++probe) {
    log << "probe is well\n";
    if (!is_cured) log.flush();
  }
}

int main(int argc, char** argv) {
  start(argc, argv);
  std::ofstream log{rank == 0 ? "probes.log" : "/dev/null"};
  for (int step = 0; step < 100; ++step) {
    relax_cells(5000);
    if (rank == 0) write_probes(log);
    sum_over_ranks();
  }
  return MPI_Finalize();
}
