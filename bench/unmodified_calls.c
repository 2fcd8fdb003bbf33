/* What `flopwatch run` adds to an MPI call. The same loops go through the program's own references,
 * and through addresses that were taken before MPI_Init, which still lead straight to MPI.
 * Rank 0 talks to itself, so that no network hides the difference. */
#include <mpi.h>

#include "timing.h"

typedef struct {
  __typeof__(MPI_Sendrecv)* sendrecv;
  __typeof__(MPI_Allreduce)* allreduce;
  __typeof__(MPI_Testany)* testany;
} Calls;

static volatile Calls mpi;
static double sent, received;
static MPI_Request never_done[4];

static Calls current_calls(void) { return (Calls){MPI_Sendrecv, MPI_Allreduce, MPI_Testany}; }
static Calls (*volatile look_up)(void) = current_calls;

static void sendrecv(void) {
  for (int i = 0; i < REPEATS; ++i) {
    mpi.sendrecv(&sent, 1, MPI_DOUBLE, 0, 0, &received, 1, MPI_DOUBLE, 0, 0, MPI_COMM_SELF,
                 MPI_STATUS_IGNORE);
  }
}

static void allreduce(void) {
  for (int i = 0; i < REPEATS; ++i)
    mpi.allreduce(&sent, &received, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_SELF);
}

static void testany(void) {
  int index = 0;
  int done = 0;
  MPI_Status status;
  for (int i = 0; i < REPEATS; ++i) mpi.testany(4, never_done, &index, &done, &status);
  MPI_Barrier(MPI_COMM_SELF); /* a program that polls goes on to other calls */
}

int main(int argc, char** argv) {
  const Calls bare = look_up();
  MPI_Init(&argc, &argv);
  for (int i = 0; i < 4; ++i)
    MPI_Irecv(&received, 1, MPI_DOUBLE, 0, 1, MPI_COMM_SELF, &never_done[i]);
  for (int turn = 0; turn < 3; ++turn) {
    mpi = look_up();
    print_best("sendrecv", sendrecv);
    print_best("allreduce", allreduce);
    print_best("testany", testany);
    mpi = bare;
    print_best("sendrecv_bare", sendrecv);
    print_best("allreduce_bare", allreduce);
    print_best("testany_bare", testany);
  }
  for (int i = 0; i < 4; ++i) {
    MPI_Cancel(&never_done[i]);
    MPI_Wait(&never_done[i], MPI_STATUS_IGNORE);
  }
  MPI_Finalize();
  return 0;
}
