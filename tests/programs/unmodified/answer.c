/* Rank 0 gives all ranks the number 42, by the means that the first argument names. That is the
 * job's first communication, so any call of flopwatch's that could meet it would. */
#include <mpi.h>
#include <stdio.h>
#include <string.h>

/* Each rank passes it on to the next, which takes whatever comes. */
static void pass_on(int* answer, int rank) {
  int size = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (rank > 0)
    MPI_Recv(answer, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  if (rank + 1 < size) MPI_Send(answer, 1, MPI_INT, rank + 1, 0, MPI_COMM_WORLD);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int answer = rank == 0 ? 42 : -1;
  if (strcmp(argv[1], "MPI_Ibcast") == 0) {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Ibcast(&answer, 1, MPI_INT, 0, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE); /* NOLINT(clang-analyzer-optin.mpi.MPI-Checker) */
  } else if (strcmp(argv[1], "MPI_Comm_dup") == 0) {
    MPI_Comm copy = MPI_COMM_NULL;
    MPI_Comm_dup(MPI_COMM_WORLD, &copy);
    MPI_Bcast(&answer, 1, MPI_INT, 0, copy);
  } else {
    pass_on(&answer, rank);
  }
  printf("%d\n", answer);
  return MPI_Finalize();
}
