/* Work that is measured in the thread's time on a core, so that a busy machine gives as many
 * samples. */
#pragma once

#include <time.h> /* NOLINT(modernize-deprecated-headers) */

__attribute__((always_inline)) static inline void spin(double seconds) {
  struct timespec start;
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
  do {
    for (volatile int i = 0; i < 200000;) i = i + 1; /* the hot line */
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    /* NOLINTNEXTLINE(modernize-avoid-c-style-cast): C programs include this too */
  } while ((double)(now.tv_sec - start.tv_sec) + 1e-9 * (double)(now.tv_nsec - start.tv_nsec) <
           seconds);
}
