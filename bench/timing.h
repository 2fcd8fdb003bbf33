/* The timing loop that the benchmark programs share. */
#ifndef FLOPWATCH_BENCH_TIMING_H
#define FLOPWATCH_BENCH_TIMING_H

#include <stdint.h>
#include <stdio.h>
#include <time.h>

/* A multiple of 1,000 and of 8. */
enum { REPEATS = 16000, SAMPLES = 31 };

static inline double nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return 1e9 * (double)now.tv_sec + (double)now.tv_nsec;
}

static inline uint64_t read_clock(void) {
#if defined(__x86_64__)
  return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
  uint64_t ticks;
  __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
  return ticks;
#else
  return (uint64_t)nanoseconds();
#endif
}

/* `loop` does something REPEATS times. Returns the nanoseconds for one. */
static inline double sample(void (*loop)(void)) {
  const double start = nanoseconds();
  loop();
  return (nanoseconds() - start) / REPEATS;
}

static inline void print_best(const char* name, void (*loop)(void)) {
  double best = sample(loop);
  for (int i = 1; i < SAMPLES; ++i) {
    const double time = sample(loop);
    if (time < best) best = time;
  }
  printf("bench %s %.4f\n", name, best);
}

#endif
