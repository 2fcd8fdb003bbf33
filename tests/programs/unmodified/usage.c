/* Spends the given seconds on a core before MPI_Init, after it and after MPI_Finalize, and touches
 * 64 MiB. */
#include <mpi.h>
#include <stdlib.h>
#include <time.h>

static double seconds_on_a_core(void) {
  struct timespec time;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void work(const char* seconds) {
  const double end = seconds_on_a_core() + strtod(seconds, NULL);
  while (seconds_on_a_core() < end) continue;
}

int main(int argc, char** argv) {
  static volatile char memory[64 << 20];
  if (argc < 3) return 2;
  work(argv[1]);
  MPI_Init(&argc, &argv);
  for (size_t i = 0; i < sizeof memory; i += 1024) memory[i] = 1;
  work(argv[2]);
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Finalize();
  if (argc > 3) work(argv[3]);
  return 0;
}
