/* Prints the nanoseconds of calls that `flopwatch run` wraps, as the best of many loops. Its
 * argument is a file to write. */
#include <fcntl.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum { CALLS = 2000, LOOPS = 60 };

static const char* path;
static int file;
static char bytes[8];

static void write_bytes(void) {
  if (pwrite(file, bytes, sizeof bytes, 0) < 0) _exit(1);
}
static void read_bytes(void) {
  if (pread(file, bytes, sizeof bytes, 0) < 0) _exit(1);
}
static void open_and_close(void) { close(open(path, O_RDONLY)); }
static void empty_region(void) {
#pragma omp parallel num_threads(2)
  __asm__ volatile("" ::: "memory");
}

static double nanoseconds(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return 1e9 * (double)time.tv_sec + (double)time.tv_nsec;
}

static void print_cost(void (*call)(void)) {
  double best = 1e18;
  for (int loop = 0; loop < LOOPS; ++loop) {
    const double start = nanoseconds();
    for (int i = 0; i < CALLS; ++i) call();
    const double each = (nanoseconds() - start) / CALLS;
    if (each < best) best = each;
  }
  printf("%.1f\n", best);
}

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  path = argv[1];
  file = open(path, O_RDWR | O_CREAT, 0600);
  print_cost(write_bytes);
  print_cost(read_bytes);
  print_cost(open_and_close);
  print_cost(empty_region);
  return 0;
}
