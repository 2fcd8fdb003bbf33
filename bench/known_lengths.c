/* Calls of an event whose time is known: each is a chain of so many multiplications, and as long a
 * chain lies between them. So the event has half of the loop, and all of a few long calls. Prints
 * that. */
#include <flopwatch/flopwatch.h>
#include <stdlib.h>

#include "timing.h"

static uint64_t state = 3;

static void multiply(long times) {
  for (long i = 0; i < times; ++i) state = state * state + 1;
}

int main(int argc, char** argv) {
  const long length = strtol(argv[1], NULL, 10);
  const long calls = strtol(argv[2], NULL, 10);
  const long long_calls = strtol(argv[3], NULL, 10);
  flopwatch_init(argc, argv);
  const flopwatch_event event = flopwatch_event_register("Chain");
  double in_long_calls = 0;
  const double start = nanoseconds();
  for (long call = 1; call <= calls; ++call) {
    flopwatch_event_begin(event);
    multiply(length);
    if (long_calls > 0 && call % (calls / long_calls) == 0) {
      in_long_calls -= nanoseconds();
      multiply(50000000);
      in_long_calls += nanoseconds();
    }
    flopwatch_event_end(event);
    multiply(length);
  }
  printf("%.6f %d\n", 1e-9 * (nanoseconds() - start + in_long_calls) / 2, state == 0);
  return 0;
}
