/* Polls 3,000 times for each of 100 messages from itself, and then until it has arrived. Prints how
 * often it called MPI_Test. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  long polls = 0;
  for (int message = 0; message < 100; ++message) {
    int received = 0;
    int done = 0;
    MPI_Request request;
    MPI_Irecv(&received, 1, MPI_INT, 0, 0, MPI_COMM_SELF, &request);
    for (int i = 0; i < 3000; ++i, ++polls) MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    MPI_Send(&message, 1, MPI_INT, 0, 0, MPI_COMM_SELF);
    for (; !done; ++polls) MPI_Test(&request, &done, MPI_STATUS_IGNORE);
  }
  printf("%ld\n", polls);
  MPI_Finalize();
  return 0;
}
