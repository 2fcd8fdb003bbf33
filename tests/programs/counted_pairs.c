/* 10,000 warm pairs, in functions whose instructions callgrind counts. */
#include <flopwatch/flopwatch.h>

enum { PAIRS = 10000 };

static inline void make_pairs(flopwatch_event event, int with_flops) {
  for (int i = 0; i < PAIRS; ++i) {
    flopwatch_event_begin(event);
    if (with_flops) flopwatch_add_flops(2);
    flopwatch_event_end(event);
  }
}

__attribute__((noinline)) void empty_pairs(flopwatch_event event) { make_pairs(event, 0); }
__attribute__((noinline)) void pairs_with_flops(flopwatch_event event) { make_pairs(event, 1); }

int main(void) {
  const flopwatch_event event = flopwatch_event_register("Work");
  make_pairs(event, 1);
  empty_pairs(event);
  pairs_with_flops(event);
  return 0;
}
