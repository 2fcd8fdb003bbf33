/* Times some MPI calls, to be run with and without `flopwatch run`. Rank 0 talks to itself, so that
 * no network hides the difference. */
#include <mpi.h>

#include "timing.h"

static double sent, received;
static MPI_Request never_done[4];

static void sendrecv(void) {
  for (int i = 0; i < REPEATS; ++i) {
    MPI_Sendrecv(&sent, 1, MPI_DOUBLE, 0, 0, &received, 1, MPI_DOUBLE, 0, 0, MPI_COMM_SELF,
                 MPI_STATUS_IGNORE);
  }
}

static void allreduce(void) {
  for (int i = 0; i < REPEATS; ++i)
    MPI_Allreduce(&sent, &received, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_SELF);
}

static void testany(void) {
  int index = 0;
  int done = 0;
  MPI_Status status;
  for (int i = 0; i < REPEATS; ++i) MPI_Testany(4, never_done, &index, &done, &status);
  MPI_Barrier(MPI_COMM_SELF); /* a program that polls goes on to other calls */
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  for (int i = 0; i < 4; ++i)
    MPI_Irecv(&received, 1, MPI_DOUBLE, 0, 1, MPI_COMM_SELF, &never_done[i]);
  for (int turn = 0; turn < 3; ++turn) {
    print_best("sendrecv", sendrecv);
    print_best("allreduce", allreduce);
    print_best("testany", testany);
  }
  for (int i = 0; i < 4; ++i) {
    MPI_Cancel(&never_done[i]);
    MPI_Wait(&never_done[i], MPI_STATUS_IGNORE);
  }
  MPI_Finalize();
  return 0;
}
