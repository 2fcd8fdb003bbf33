/* 10,000 warm pairs, in functions whose instructions callgrind counts. With any argument, another
 * thread logs work first. */
#include <flopwatch/flopwatch.h>
#include <pthread.h>

enum { PAIRS = 10000, PARENTS = 8 };

static flopwatch_event work;
static flopwatch_event parents[PARENTS];

static inline void make_pairs(int with_flops) {
  const flopwatch_event event = work;
  for (int i = 0; i < PAIRS; ++i) {
    flopwatch_event_begin(event);
    if (with_flops) flopwatch_add_flops(2);
    flopwatch_event_end(event);
  }
}

static inline void make_pairs_in_parents(void) {
  const flopwatch_event event = work;
  for (unsigned i = 0; i < PAIRS / 2; ++i) {
    const flopwatch_event parent = parents[i % PARENTS];
    flopwatch_event_begin(parent);
    flopwatch_event_begin(event);
    flopwatch_event_end(event);
    flopwatch_event_end(parent);
  }
}

__attribute__((noinline)) void empty_pairs(void) { make_pairs(0); }
__attribute__((noinline)) void pairs_with_flops(void) { make_pairs(1); }
__attribute__((noinline)) void under_several_parents(void) { make_pairs_in_parents(); }

static void* log_work(void* unused) {
  flopwatch_add_flops(1);
  return unused;
}

int main(int argc, char** argv) {
  (void)argv;
  work = flopwatch_event_register("Work");
  for (int i = 0; i < PARENTS; ++i)
    parents[i] = flopwatch_event_register((const char[]){(char)('A' + i), 0});
  pthread_t other;
  if (argc > 1 && pthread_create(&other, NULL, log_work, NULL) == 0) pthread_join(other, NULL);
  make_pairs(1);
  make_pairs_in_parents();
  empty_pairs();
  pairs_with_flops();
  under_several_parents();
  return 0;
}
