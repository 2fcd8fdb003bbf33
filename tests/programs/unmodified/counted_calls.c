/* 10,000 warm calls of MPI, in functions whose instructions callgrind counts. */
#include <mpi.h>

enum { CALLS = 10000 };

static double sent, received;
static MPI_Request never_done;

static void sendrecv(void) {
  MPI_Sendrecv(&sent, 1, MPI_DOUBLE, 0, 0, &received, 1, MPI_DOUBLE, 0, 0, MPI_COMM_SELF,
               MPI_STATUS_IGNORE);
}

static void allreduce(void) {
  MPI_Allreduce(&sent, &received, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_SELF);
}

static void testany(void) {
  int index = 0;
  int done = 0;
  MPI_Testany(1, &never_done, &index, &done, MPI_STATUS_IGNORE);
}

__attribute__((noinline)) void repeat(void (*call)(void)) {
  for (int i = 0; i < CALLS; ++i) call();
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Irecv(&received, 1, MPI_DOUBLE, 0, 1, MPI_COMM_SELF, &never_done);
  void (*const call)(void) = *argv[1] == 's' ? sendrecv : *argv[1] == 'a' ? allreduce : testany;
  call();
  repeat(call);
  MPI_Cancel(&never_done);
  MPI_Wait(&never_done, MPI_STATUS_IGNORE);
  return MPI_Finalize();
}
