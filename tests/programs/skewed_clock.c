/* Preloaded, it plays a host whose clocks are ahead by SKEW seconds, and fast by the fraction
 * DRIFT. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include <dlfcn.h>
#include <stdlib.h>
#include <time.h>

static int (*real)(clockid_t, struct timespec*);
static double skew, drift;
static struct timespec start;

static double setting(const char* name) {
  const char* const value = getenv(name);
  return value ? atof(value) : 0;
}

__attribute__((constructor)) static void set_up(void) {
  *(void**)&real = dlsym(RTLD_NEXT, "clock_gettime");
  skew = setting("SKEW");
  drift = setting("DRIFT");
  real(CLOCK_MONOTONIC, &start);
}

int clock_gettime(clockid_t clock_id, struct timespec* tp) {
  if (!real) set_up();
  const int result = real(clock_id, tp);
  if (clock_id != CLOCK_MONOTONIC && clock_id != CLOCK_REALTIME) return result;
  const double passed =
      clock_id == CLOCK_REALTIME
          ? 0
          : (double)(tp->tv_sec - start.tv_sec) + 1e-9 * (double)(tp->tv_nsec - start.tv_nsec);
  const long long nanoseconds = tp->tv_nsec + (long long)(1e9 * (skew + drift * passed));
  tp->tv_sec += nanoseconds / 1000000000;
  tp->tv_nsec = nanoseconds % 1000000000;
  return result;
}
