/* Records many pairs, and prints the processor time of each, on this thread and on all others. */
#include <flopwatch/flopwatch.h>
#include <stdlib.h>
#include <string.h>

#include "timing.h"

enum { EVENTS = 1000 };

static double processor_time(clockid_t whose) {
  struct timespec time;
  clock_gettime(whose, &time);
  return 1e9 * (double)time.tv_sec + (double)time.tv_nsec;
}

/* The arguments are the number of pairs, and "floor", "plain" or "flops". */
int main(int argc, char** argv) {
  static flopwatch_event events[EVENTS];
  if (argc != 3) return 2;
  const long rounds = atol(argv[1]) / EVENTS;
  const int is_floor = strcmp(argv[2], "floor") == 0;
  const int has_flops = strcmp(argv[2], "flops") == 0;
  for (int i = 0; i < EVENTS; ++i) {
    char name[32];
    snprintf(name, sizeof name, "Event%d", i);
    events[i] = flopwatch_event_register(name);
  }

  const double start = processor_time(CLOCK_THREAD_CPUTIME_ID);
  for (long round = 0; round < rounds; ++round) {
    for (int i = 0; i < EVENTS && is_floor; ++i) read_clock(), read_clock();
    for (int i = 0; i < EVENTS && !is_floor; ++i) {
      flopwatch_event_begin(events[i]);
      if (has_flops) flopwatch_add_flops(2e6);
      flopwatch_event_end(events[i]);
    }
  }
  const double own = processor_time(CLOCK_THREAD_CPUTIME_ID) - start;
  flopwatch_finish();
  const double others =
      processor_time(CLOCK_PROCESS_CPUTIME_ID) - processor_time(CLOCK_THREAD_CPUTIME_ID);
  printf("%.4f %.4f\n", own / (double)(rounds * EVENTS), others / (double)(rounds * EVENTS));
  return 0;
}
