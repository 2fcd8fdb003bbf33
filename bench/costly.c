/* The uses of flopwatch that cost most. The argument names one, and its seconds are printed. */
#include <flopwatch/flopwatch.h>
#include <mpi.h>
#include <pthread.h>
#include <string.h>

#include "timing.h"

enum { MOST_REQUESTS = 10000, IDLE_THREADS = 63 };
static MPI_Request requests[MOST_REQUESTS];
static MPI_Status* volatile ignored =
    MPI_STATUSES_IGNORE; /* GCC takes MPICH's for an empty array */
static const char* use;
static pthread_barrier_t all_here;

static int is(const char* name) { return strcmp(use, name) == 0; }

static double complete_receives(int count, int polls) {
  int index = 0;
  int done = 0;
  for (int i = 0; i < count; ++i) MPI_Irecv(NULL, 0, MPI_BYTE, 0, 0, MPI_COMM_SELF, &requests[i]);
  const double start = nanoseconds();
  for (int i = 0; is("testall") && i < polls; ++i) MPI_Testall(count, requests, &done, ignored);
  for (int i = 0; !is("testall") && i < polls; ++i)
    MPI_Testany(count, requests, &index, &done, MPI_STATUS_IGNORE);
  for (int i = 0; i < count; ++i) MPI_Send(NULL, 0, MPI_BYTE, 0, 0, MPI_COMM_SELF);
  for (int i = 0; is("waitany") && i < count; ++i)
    MPI_Waitany(count, requests, &index, MPI_STATUS_IGNORE);
  MPI_Waitall(count, requests, ignored);
  return nanoseconds() - start;
}

static void* work_and_wait(void* unused) {
  flopwatch_add_flops(1);
  pthread_barrier_wait(&all_here);
  pthread_barrier_wait(&all_here);
  return unused;
}

/* An event that only the main thread runs reads every other thread's totals. */
static double mark_beside_threads(int count) {
  pthread_t threads[IDLE_THREADS];
  pthread_barrier_init(&all_here, NULL, (unsigned)count + 1);
  for (int i = 0; i < count; ++i) pthread_create(&threads[i], NULL, work_and_wait, NULL);
  pthread_barrier_wait(&all_here);
  const flopwatch_event event = flopwatch_event_register("Step");
  const double start = nanoseconds();
  for (int i = 0; i < 200000; ++i) {
    flopwatch_event_begin(event);
    flopwatch_add_flops(1);
    flopwatch_event_end(event);
  }
  const double taken = nanoseconds() - start;
  pthread_barrier_wait(&all_here);
  for (int i = 0; i < count; ++i) pthread_join(threads[i], NULL);
  return taken;
}

int main(int argc, char** argv) {
  use = argv[1];
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
  const double taken = is("waitany")        ? complete_receives(MOST_REQUESTS, 0)
                       : is("polls")        ? complete_receives(1, 1000000)
                       : is("one_thread")   ? mark_beside_threads(1)
                       : is("many_threads") ? mark_beside_threads(IDLE_THREADS)
                                            : complete_receives(1000, 20000);
  printf("%.6f\n", taken / 1e9);
  return MPI_Finalize();
}
