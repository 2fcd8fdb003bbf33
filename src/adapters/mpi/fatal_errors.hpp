#pragma once

namespace flopwatch::impl::mpi {

// On a fatal error, MPICH tells its launcher, which kills the rank outright. This gives the rank
// its last words first. Open MPI exits, which is seen anyway.
void watch_for_fatal_errors() noexcept;

}  // namespace flopwatch::impl::mpi
