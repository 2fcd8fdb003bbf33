/* Known traffic between two ranks. traffic.F90 and traffic.py make the same calls. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm world = MPI_COMM_WORLD;
  int rank = 0;
  MPI_Comm_rank(world, &rank);
  const int other = 1 - rank;
  double reals[20] = {1, 1};
  int out[7] = {0};
  int in[7];
  MPI_Request requests[2];
  MPI_Status* volatile ignored = MPI_STATUSES_IGNORE; /* GCC takes MPICH's for an empty array */

  for (int i = 0; i < 3; ++i) {
    if (rank == 0) MPI_Send(reals, 10, MPI_DOUBLE, 1, 0, world);
    if (rank == 1) MPI_Recv(reals, 20, MPI_DOUBLE, 0, 0, world, MPI_STATUS_IGNORE);
  }
  for (int i = 0; i < 2; ++i) {
    MPI_Irecv(in, 7, MPI_INT, other, 0, world, &requests[0]);
    MPI_Isend(out, 5, MPI_INT, other, 0, world, &requests[1]);
    MPI_Waitall(2, requests, ignored);
  }
  MPI_Recv_init(in, 7, MPI_INT, other, 0, world, &requests[0]);
  for (int i = 0; i < 2; ++i) {
    MPI_Start(&requests[0]);
    MPI_Ssend(out, 3, MPI_INT, other, 0, world);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
  }
  MPI_Request_free(&requests[0]);
  for (int i = 0; i < 4; ++i) MPI_Allreduce(MPI_IN_PLACE, reals, 2, MPI_DOUBLE, MPI_SUM, world);
  MPI_Bcast(out, 7, MPI_INT, 0, world);
  MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, reals, 1, MPI_DOUBLE, world);
  for (int i = 0; i < 5; ++i) MPI_Barrier(world);

  /* These make MPI calls of their own. */
  MPI_File file;
  MPI_File_open(world, "data", MPI_MODE_CREATE | MPI_MODE_WRONLY | MPI_MODE_DELETE_ON_CLOSE,
                MPI_INFO_NULL, &file);
  MPI_File_write_all(file, out, 7, MPI_INT, MPI_STATUS_IGNORE);
  MPI_File_close(&file);

  if (rank == 0) printf("%d\n", (int)reals[1]);
  MPI_Finalize();
  return 0;
}
