/* Of two threads that the program starts, one has most of the rays. */
#include <thread>

#include "common.h"

[[gnu::noinline]] static void trace_rays(long rays) { COMPUTE(rays); }

int main(int argc, char** argv) {
  start(argc, argv);
  std::thread first{trace_rays, is_cured ? 750000 : 1250000};
  std::thread second{trace_rays, is_cured ? 750000 : 250000};
  first.join();
  second.join();
  return MPI_Finalize();
}
