/* Two threads do most of their work under one lock. */
#include <mutex>
#include <thread>

#include "common.h"

[[gnu::noinline]] static void tally(std::mutex& mutex) {
  for (int i = 0; i < 300; ++i) {
    COMPUTE(100);
    const std::lock_guard lock{mutex};
    COMPUTE(2000);
  }
}

int main(int argc, char** argv) {
  start(argc, argv);
  std::mutex mutex;
  std::thread other{tally, std::ref(mutex)};
  tally(mutex);
  other.join();
  return MPI_Finalize();
}
