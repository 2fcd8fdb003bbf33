// Waiting for other ranks without taking a core from them.
#pragma once

#include <mpi.h>
#include <sched.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <stdexcept>

namespace flopwatch::impl::mpi {

inline void check(int result) {
  if (result == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  PMPI_Error_string(result, text.data(), &length);
  throw std::runtime_error{text.data()};
}

// Asks `is_done`, with the seconds waited so far, until it is. A quick answer is seen at once, and
// naps lengthen a longer wait by at most a sixteenth.
template <class IsDone>
void await(IsDone is_done, double longest_nap = 1e-3) {
  constexpr double seconds_of_spinning = 10e-6;
  constexpr double seconds_of_yielding = 500e-6;
  const double start = PMPI_Wtime();
  for (double waited = 0; !is_done(waited); waited = PMPI_Wtime() - start) {
    const timespec nap{0, static_cast<long>(1e9 * std::min(waited / 16, longest_nap))};
    if (waited > seconds_of_yielding) {
      nanosleep(&nap, nullptr);
    } else if (waited > seconds_of_spinning) {
      sched_yield();
    }
  }
}

}  // namespace flopwatch::impl::mpi
