/* The rank with less work naps between its tests for the other's message. */
#include <unistd.h>

#include "common.h"

FUNCTION void relax_cells(long cells) { COMPUTE(cells); }

int main(int argc, char** argv) {
  start(argc, argv);
  for (int step = 0; step < 100; ++step) {
    double in = 0, out = 0;
    MPI_Request request;
    relax_cells(3000 + 9000 * rank);
    MPI_Irecv(&in, 1, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD, &request);
    MPI_Send(&out, 1, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD);
    for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE), !done;) usleep(200);
  }
  return MPI_Finalize();
}
