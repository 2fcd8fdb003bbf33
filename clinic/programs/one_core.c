/* Both ranks are bound to the same core. */
#include <sched.h>
#include <unistd.h>

#include "common.h"

FUNCTION void relax_cells(long cells) { COMPUTE(cells); }

static void bind_to(int place) {
  cpu_set_t cpus;
  sched_getaffinity(getppid(), sizeof cpus, &cpus);
  int cpu = 0;
  while (!CPU_ISSET(cpu, &cpus) || place-- > 0) ++cpu;
  CPU_ZERO(&cpus);
  CPU_SET(cpu, &cpus);
  check(sched_setaffinity(0, sizeof cpus, &cpus) == 0);
}

int main(int argc, char** argv) {
  start(argc, argv);
  bind_to(is_cured ? rank : 0);
  for (int step = 0; step < 10; ++step) {
    relax_cells(80000);
    sum_over_ranks();
  }
  return MPI_Finalize();
}
