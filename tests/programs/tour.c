/* Makes most kinds of call, whatever they return, and exits with 42. */
#include <flopwatch/flopwatch.h>
#include <pthread.h>

#ifdef WITH_MPI
#include <mpi.h>
#endif

static void hear(void* state, const flopwatch_moment* moment) { (void)state, (void)moment; }

static void* work(void* unused) {
  const flopwatch_event outer =
      flopwatch_event_register_in("Outer", flopwatch_class_register("All"));
  const flopwatch_event inner =
      flopwatch_event_register("A name that is too long to be kept in place");
  const flopwatch_counter cells = flopwatch_counter_register("Cells", "cells");
  flopwatch_stage_push(flopwatch_stage_register("Solve"));
  for (int i = 0; i < 2; ++i) {
    flopwatch_event_begin(outer);
    flopwatch_event_begin(inner);
    flopwatch_add_flops(2);
    flopwatch_counter_add(cells, 3);
    flopwatch_add_send(8);
    flopwatch_event_end(i == 0 ? inner : outer);
    flopwatch_event_end(i == 0 ? outer : inner);
  }
  flopwatch_stage_pop();
  flopwatch_event_end(outer);
  return unused;
}

static void communicate(void) {
#ifdef WITH_MPI
  int sent = 1;
  int received = 0;
  MPI_Request request;
  MPI_Comm copy;
  MPI_Comm_dup(MPI_COMM_SELF, &copy);
  MPI_Irecv(&received, 1, MPI_INT, 0, 0, copy, &request);
  MPI_Send(&sent, 1, MPI_INT, 0, 0, copy);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Allreduce(&sent, &received, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  MPI_Comm_free(&copy);
#endif
}

int main(int argc, char** argv) {
#ifdef WITH_MPI
  MPI_Init(&argc, &argv);
#endif
  flopwatch_init(argc, argv);
  const flopwatch_handler handler = flopwatch_callbacks_start(hear, hear, hear, hear, NULL);
  flopwatch_set_metadata("mesh", "fine");
  flopwatch_object object;
  flopwatch_object_create(&object, flopwatch_class_register("All"));
  work(NULL);
  communicate();
  pthread_t thread;
  if (pthread_create(&thread, NULL, work, NULL) == 0) pthread_join(thread, NULL);
  flopwatch_object_destroy(&object, "mesh");

  flopwatch_handler_stop(handler);
  flopwatch_event_set_active(0, FLOPWATCH_ALL_STAGES, 0);
  flopwatch_pause();
  work(NULL);
  flopwatch_resume();
  flopwatch_figures figures;
  flopwatch_event_figures(0, FLOPWATCH_ALL_STAGES, &figures);
  flopwatch_view(":early.csv:ascii_csv");
#ifdef WITH_MPI
  MPI_Finalize();
#endif
  return 42;
}
