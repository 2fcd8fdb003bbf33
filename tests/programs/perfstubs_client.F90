#include <perfstubs_api/timer_f.h>
program client
  implicit none
  integer(8) :: timer, counter
  PERFSTUBS_INITIALIZE()
  PERFSTUBS_TIMER_CREATE(timer, 'Loop')
  PERFSTUBS_CREATE_COUNTER(counter, 'Queue')
  PERFSTUBS_DYNAMIC_PHASE_START('Step', 7)
  PERFSTUBS_TIMER_START(timer)
  PERFSTUBS_SAMPLE_COUNTER(counter, 2.5)
  PERFSTUBS_SET_PARAMETER('Size', 3)
  PERFSTUBS_TIMER_STOP(timer)
  PERFSTUBS_DYNAMIC_PHASE_STOP('Step', 7)
  PERFSTUBS_METADATA('mesh', 'fine')
  PERFSTUBS_FINALIZE()
end program
