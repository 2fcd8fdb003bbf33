#pragma once

namespace flopwatch::impl::mpi {

// On a fatal error, MPI tells its launcher, which may kill the rank outright. This gives the rank
// its last words first.
void watch_for_fatal_errors() noexcept;

}  // namespace flopwatch::impl::mpi
