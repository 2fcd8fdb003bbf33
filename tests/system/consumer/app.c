#include <flopwatch/flopwatch.h>

#ifdef WITH_MPI
#include <mpi.h>
#endif

int main(int argc, char** argv) {
  const flopwatch_event event = flopwatch_event_register("Work");
#ifdef WITH_MPI
  MPI_Init(&argc, &argv);
#endif
  flopwatch_init(argc, argv);
  flopwatch_event_begin(event);
  flopwatch_add_flops(1000);
#ifdef WITH_MPI
  MPI_Bcast(&argc, 1, MPI_INT, 0, MPI_COMM_WORLD);
#endif
  flopwatch_event_end(event);
#ifdef WITH_MPI
  MPI_Finalize();
#endif
  return 0;
}
