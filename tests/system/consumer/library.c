/* A library, or with WITH_MAIN a program, that embeds the PerfStubs client. */
#include <perfstubs_api/timer.h>

void WORK(void) {
  PERFSTUBS_INITIALIZE();
  PERFSTUBS_TIMER_START(timer, __func__);
  PERFSTUBS_TIMER_STOP(timer);
  PERFSTUBS_FINALIZE();
}

#ifdef WITH_MAIN
int main(void) {
  WORK();
  return 0;
}
#endif
