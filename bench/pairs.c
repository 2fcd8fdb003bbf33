/* What a begin and an end cost. Built once against flopwatch and once against PETSc. */
#include <pthread.h>
#include <string.h>

#include "timing.h"

#ifdef WITH_PETSC
#include <petscsys.h>
static int new_event(const char* name) {
  PetscLogEvent event;
  PetscLogEventRegister(name, PETSC_OBJECT_CLASSID, &event);
  return event;
}
#define BEGIN(event) (void)PetscLogEventBegin(event, 0, 0, 0, 0)
#define END(event) (void)PetscLogEventEnd(event, 0, 0, 0, 0)
#define ADD_FLOPS(flops) (void)PetscLogFlops(flops)
#else
#include <flopwatch/flopwatch.h>
#define new_event flopwatch_event_register
#define BEGIN flopwatch_event_begin
#define END flopwatch_event_end
#define ADD_FLOPS flopwatch_add_flops
#endif

#ifdef WITH_MPI
#include <mpi.h>
#endif

/* Stands for the work in an event: the compiler must assume that memory has changed. */
#define BODY() __asm__ volatile("" ::: "memory")

enum { EVENTS = 1000, DEPTH = 8 };
static int events[EVENTS];

static void two_clock_reads(void) {
  for (int i = 0; i < REPEATS; ++i) {
    const uint64_t start = read_clock();
    BODY();
    __asm__ volatile("" ::"r"(read_clock() - start));
  }
}

static void one_event(void) {
  const int event = events[0];
  for (int i = 0; i < REPEATS; ++i) {
    BEGIN(event);
    BODY();
    END(event);
  }
}

static void events_in_turn(void) {
  for (int round = 0; round < REPEATS / EVENTS; ++round) {
    for (int i = 0; i < EVENTS; ++i) {
      BEGIN(events[i]);
      BODY();
      END(events[i]);
    }
  }
}

static void nested(void) {
  for (int round = 0; round < REPEATS / DEPTH; ++round) {
    for (int i = 0; i < DEPTH; ++i) BEGIN(events[i]);
    BODY();
    for (int i = DEPTH - 1; i >= 0; --i) END(events[i]);
  }
}

static void flops_alone(void) {
  BEGIN(events[0]);
  for (int i = 0; i < REPEATS; ++i) {
    ADD_FLOPS(2.0);
    BODY();
  }
  END(events[0]);
}

static void event_with_flops(void) {
  const int event = events[0];
  for (int i = 0; i < REPEATS; ++i) {
    BEGIN(event);
    ADD_FLOPS(2.0);
    END(event);
  }
}

#if !defined(WITH_PETSC) && !defined(WITH_MPI)
/* Spans grow as they merge, so the best of many loops is one that closes none. */
static void steps(void) {
  for (int i = 0; i < REPEATS; ++i) {
    flopwatch_step();
    BODY();
  }
}

static int other_is_running, other_may_stop;

static void* keep_recording(void* unused) {
  do {
    one_event();
    __atomic_store_n(&other_is_running, 1, __ATOMIC_RELAXED);
  } while (!__atomic_load_n(&other_may_stop, __ATOMIC_RELAXED));
  return unused;
}

static void print_beside_another_thread(void) {
  pthread_t other;
  pthread_create(&other, NULL, keep_recording, NULL);
  while (!__atomic_load_n(&other_is_running, __ATOMIC_RELAXED)) continue;
  print_best("two_threads", one_event);
  __atomic_store_n(&other_may_stop, 1, __ATOMIC_RELAXED);
  pthread_join(other, NULL);
}
#endif

#ifdef WITH_MPI
/* Moves every MPI counter inside every event, so that all of them are in use. */
static void communicate_in_each_event(void) {
  for (int i = 0; i < EVENTS; ++i) {
    int value = 0;
    BEGIN(events[i]);
    MPI_Sendrecv_replace(&value, 1, MPI_INT, 0, 0, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
    END(events[i]);
  }
}
#endif

int main(int argc, char** argv) {
#ifdef WITH_PETSC
  PetscInitialize(&argc, &argv, NULL, NULL);
#else
#ifdef WITH_MPI
  MPI_Init(&argc, &argv);
#endif
  flopwatch_init(argc, argv);
#endif
  for (int i = 0; i < EVENTS; ++i) {
    char name[32];
    snprintf(name, sizeof name, "Event%d", i);
    events[i] = new_event(name);
  }
#ifdef WITH_MPI
  communicate_in_each_event();
#endif

  /* A trace is a hundred times slower, and fills the disk. */
  if (argc > 1 && strcmp(argv[1], "--brief") == 0) {
    for (int i = 0; i < 3; ++i) printf("bench one_event %.4f\n", sample(one_event));
  } else {
    print_best("floor", two_clock_reads);
    print_best("one_event", one_event);
#if !defined(WITH_PETSC) && !defined(WITH_MPI)
    print_best("step", steps);
#endif
    print_best("in_turn", events_in_turn);
    print_best("nested", nested);
    print_best("add_flops", flops_alone);
    print_best("with_flops", event_with_flops);
#if !defined(WITH_PETSC) && !defined(WITH_MPI)
    print_best("step_of_many", steps);
    print_beside_another_thread();
#endif
  }

#ifdef WITH_PETSC
  PetscFinalize();
#elif defined(WITH_MPI)
  MPI_Finalize();
#endif
  return 0;
}
