// How a row's time divides between MPI and the rest, rank by rank.
#pragma once

#include "analysis/row.hpp"

namespace flopwatch::impl {

// Whether the profile has several ranks, and tells each one's time inside MPI.
bool has_mpi_times(const Row& row);

// Only for a row that has those times, or for one rank.
Spread time_outside_mpi(const Row& row);

// These are of the run or a stage. MPI_Init is an event only if the log started before it.
// The mean time in that event, or 0.
double seconds_starting_mpi(const Row& row);
// The slowest rank's time from the end of that event on.
double seconds_after_start_of_mpi(const Row& row);
// The mean time in MPI's other calls. May be unknown.
double seconds_in_calls_of_mpi(const Row& row);

inline double seconds_outside_mpi(const Bin& bin) {
  return bin.sums[metric::time] - bin.sums[metric::mpi_time];
}

}  // namespace flopwatch::impl
