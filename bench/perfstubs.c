/* What a start and a stop cost a PerfStubs client. The tool, if any, is preloaded. */
#include <perfstubs_api/timer.h>

#include "timing.h"

static void one_timer(void) {
  for (int i = 0; i < REPEATS; ++i) {
    PERFSTUBS_TIMER_START(timer, "Timer");
    __asm__ volatile("" ::: "memory");
    PERFSTUBS_TIMER_STOP(timer);
  }
}

static void by_name(void) {
  for (int i = 0; i < REPEATS; ++i) {
    PERFSTUBS_START_STRING("Timer");
    PERFSTUBS_STOP_STRING("Timer");
  }
}

int main(void) {
  PERFSTUBS_INITIALIZE();
  print_best("one_timer", one_timer);
  print_best("by_name", by_name);
  PERFSTUBS_FINALIZE();
  return 0;
}
