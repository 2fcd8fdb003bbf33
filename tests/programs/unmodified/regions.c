/* Parallel regions of each kind, on two threads. It prints what they computed. */
#include <stdio.h>
#include <time.h>

int omp_get_thread_num(void);

static double seconds_on_a_core(void) {
  struct timespec time;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void work(double seconds) {
  const double end = seconds_on_a_core() + seconds;
  while (seconds_on_a_core() < end) continue;
}

static long sum;

static void add(long amount) {
#pragma omp atomic
  sum += amount;
}

static void second_thread_works(void) {
#pragma omp parallel num_threads(2)
  {
    if (omp_get_thread_num() == 1) work(0.05);
#pragma omp barrier
    add(1);
  }
}

static void dynamic_loop(void) {
#pragma omp parallel for num_threads(2) schedule(dynamic, 3)
  for (long i = 5; i < 100; i += 2) add(i);
}

static void sections(void) {
#pragma omp parallel sections num_threads(2)
  {
    add(10);
#pragma omp section
    add(20);
  }
}

static void nested(void) {
#pragma omp parallel num_threads(2)
  dynamic_loop();
}

static void tasks(void) {
#pragma omp parallel num_threads(2)
#pragma omp single
  {
    for (long i = 0; i < 10; ++i) {
#pragma omp task firstprivate(i) priority(1)
      add(i);
    }
#pragma omp taskloop grainsize(2)
    for (long i = 7; i < 70; i += 7) add(i);
  }
}

void play(void) {
  for (int i = 0; i < 4; ++i) second_thread_works();
  for (int i = 0; i < 3; ++i) dynamic_loop();
  sections();
  nested();
  tasks();
  printf("%ld\n", sum);
}

int main(void) {
  play();
  return 0;
}
