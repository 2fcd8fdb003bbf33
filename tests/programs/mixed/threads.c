/* A parallel region with marks, for a caller that holds Python's lock. */
#include <flopwatch/flopwatch.h>

void work_on_four_threads(void) {
#pragma omp parallel num_threads(4)
  {
    flopwatch_event_begin(flopwatch_event_register("Work"));
    flopwatch_event_end(flopwatch_event_register("Work"));
  }
}
