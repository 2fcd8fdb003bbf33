/* Each particle is sent by itself, without blocking. */
#include "common.h"

enum { PARTICLES = 500 };

FUNCTION void relax_cells(long cells) { COMPUTE(cells); }

FUNCTION void migrate_particles(void) {
  static double out[PARTICLES][6], in[PARTICLES][6];
  static MPI_Request requests[PARTICLES][2];
  static MPI_Status statuses[2 * PARTICLES];
  for (int i = 0; i < PARTICLES; ++i) {
    MPI_Irecv(in[i], 6, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD, &requests[i][0]);
    MPI_Isend(out[i], 6, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD, &requests[i][1]);
  }
  check(MPI_Waitall(2 * PARTICLES, requests[0], statuses) == MPI_SUCCESS);
}

int main(int argc, char** argv) {
  start(argc, argv);
  for (int step = 0; step < 2500; ++step) {
    relax_cells(200);
    migrate_particles();
  }
  return MPI_Finalize();
}
