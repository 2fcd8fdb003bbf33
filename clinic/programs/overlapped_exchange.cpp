/* The borders travel while the inner cells are relaxed. */
#include <array>

#include "common.h"

[[gnu::noinline]] static void relax_cells(long cells) { COMPUTE(cells); }

int main(int argc, char** argv) {
  start(argc, argv);
  std::array<double, 400> in{};
  std::array<double, 400> out{};
  for (int step = 0; step < 100; ++step) {
    std::array<MPI_Request, 2> requests{};
    std::array<MPI_Status, 2> statuses{};
    MPI_Irecv(in.data(), 400, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD, &requests.front());
    MPI_Isend(out.data(), 400, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD, &requests.back());
    relax_cells(10000);
    MPI_Waitall(2, requests.data(), statuses.data());
    relax_cells(2000);
  }
  return MPI_Finalize();
}
