/* What starting costs, what an idle thread costs, and what a billion pairs do to the figures. */
#include <flopwatch/flopwatch.h>
#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>

#include "timing.h"

enum { THREADS = 200 };
static pthread_barrier_t all_here;
static flopwatch_event work;

/* It counts what is reserved, even if untouched. */
static double heap_bytes(void) {
  const struct mallinfo2 heap = mallinfo2();
  return (double)(heap.uordblks + heap.hblkhd);
}

static void make_pairs(long long pairs) {
  for (long long i = 0; i < pairs; ++i) {
    flopwatch_event_begin(work);
    flopwatch_add_flops(3);
    flopwatch_event_end(work);
  }
}

static void* record_and_idle(void* unused) {
  make_pairs(1);
  pthread_barrier_wait(&all_here);
  pthread_barrier_wait(&all_here);
  return unused;
}

static void print_long_run(long long pairs) {
  const flopwatch_event whole = flopwatch_event_register("Whole");
  flopwatch_figures all;
  flopwatch_figures each;
  const double start = nanoseconds();
  flopwatch_event_begin(whole);
  make_pairs(1);
  const double bytes = heap_bytes();
  make_pairs(pairs - 1);
  printf("growth %.0f\n", heap_bytes() - bytes);
  flopwatch_event_end(whole);
  const double seconds = 1e-9 * (nanoseconds() - start);
  flopwatch_event_figures(whole, FLOPWATCH_ALL_STAGES, &all);
  flopwatch_event_figures(work, FLOPWATCH_ALL_STAGES, &each);
  printf("count %lld\nflops %.0f\n", (long long)each.count - 1, each.flops - 3);
  printf("time_error %g\n", all.time / seconds - 1);
}

static void print_idle_thread(void) {
  pthread_t threads[THREADS];
  pthread_barrier_init(&all_here, NULL, THREADS + 1);
  const double bytes = heap_bytes();
  for (int i = 0; i < THREADS; ++i) pthread_create(&threads[i], NULL, record_and_idle, NULL);
  pthread_barrier_wait(&all_here);
  printf("thread %.0f\n", (heap_bytes() - bytes) / THREADS);
  pthread_barrier_wait(&all_here);
  for (int i = 0; i < THREADS; ++i) pthread_join(threads[i], NULL);
}

int main(int argc, char** argv) {
  const double start = nanoseconds();
  flopwatch_init(argc, argv);
  work = flopwatch_event_register("Work");
  make_pairs(1);
  printf("start %g\n", 1e-9 * (nanoseconds() - start));
  print_long_run(atoll(argv[1]));
  print_idle_thread();
  return 0;
}
