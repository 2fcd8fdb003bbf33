// How a row's time divides between MPI and the rest, rank by rank.
#pragma once

#include "analysis/row.hpp"

namespace flopwatch::impl {

// Whether the profile has several ranks, and tells each one's time inside MPI.
bool has_mpi_times(const Row& row);

// Only for a row that has those times, or for one rank.
Spread time_outside_mpi(const Row& row);

inline double seconds_outside_mpi(const Bin& bin) {
  return bin.sums[metric::time] - bin.sums[metric::mpi_time];
}

}  // namespace flopwatch::impl
