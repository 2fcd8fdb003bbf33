/* A job in which rank 1 comes to grief as the first argument says, while the others wait for it.
 * With -DMARKED it has flopwatch's events and stages. */
#include <mpi.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef MARKED
#include <flopwatch/flopwatch.h>
#define PUSH(name) flopwatch_stage_push(flopwatch_stage_register(name))
#define BEGIN(name) flopwatch_event_begin(flopwatch_event_register(name))
#define END(name) flopwatch_event_end(flopwatch_event_register(name))
#else
#define PUSH(name)
#define BEGIN(name)
#define END(name)
#endif

static int* volatile nowhere;

int main(int argc, char** argv) {
  PUSH("Solve"); /* so the log starts before MPI */
  MPI_Init(&argc, &argv);
  int rank = 0;
  int sum = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (int i = 0; i < 100; ++i) {
    BEGIN("Work");
    END("Work");
  }
  MPI_Barrier(MPI_COMM_WORLD);

  if (strcmp(argv[1], "deadlock") == 0)
    MPI_Recv(&sum, 1, MPI_INT, rank == 1 ? MPI_ANY_SOURCE : 1, 7, MPI_COMM_WORLD,
             MPI_STATUS_IGNORE);
  if (rank == 1) {
    BEGIN("ReadMesh");
    while (access("go", F_OK) != 0) usleep(1000);
    if (strcmp(argv[1], "fault") == 0) *nowhere = 1;
    if (strcmp(argv[1], "abort") == 0) MPI_Abort(MPI_COMM_WORLD, 42);
    if (strcmp(argv[1], "exit") == 0) exit(3);
    END("ReadMesh");
  }
  BEGIN("Norm");
  MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  END("Norm");
  return MPI_Finalize();
}
