/* 10,000 warm calls of MPI, in functions whose instructions callgrind counts. */
#include <mpi.h>

enum { CALLS = 10000 };

static double sent, received;
static MPI_Request never_done;

static void sendrecv(void) {
  MPI_Sendrecv(&sent, 1, MPI_DOUBLE, 0, 0, &received, 1, MPI_DOUBLE, 0, 0, MPI_COMM_SELF,
               MPI_STATUS_IGNORE);
}

static void isend_irecv_waitall(void) {
  MPI_Request requests[2];
  MPI_Status statuses[2];
  MPI_Irecv(&received, 1, MPI_DOUBLE, 0, 0, MPI_COMM_SELF, &requests[0]);
  MPI_Isend(&sent, 1, MPI_DOUBLE, 0, 0, MPI_COMM_SELF, &requests[1]);
  MPI_Waitall(2, requests, statuses);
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
  void (*const call)(void) = *argv[1] == 's'   ? sendrecv
                             : *argv[1] == 'i' ? isend_irecv_waitall
                             : *argv[1] == 'a' ? allreduce
                                               : testany;
  for (int i = 0; i < 2000; ++i) call(); /* past those that the sample of calls favours */
  repeat(call);
  MPI_Cancel(&never_done);
  MPI_Wait(&never_done, MPI_STATUS_IGNORE);
  return MPI_Finalize();
}
