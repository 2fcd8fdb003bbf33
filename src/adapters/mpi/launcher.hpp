// Asks the launcher which ranks have the layer.
//
// A rank puts a key into the launcher's store before MPI starts. MPI's own start then passes all
// keys round, so afterwards a key that cannot be found was never put. This knows the stores of
// MPICH's mpiexec (PMI-1) and of whatever starts Open MPI through PMIx.
#pragma once

#include <string>

#include "profile/rank_state.hpp"

namespace flopwatch::impl::mpi::launcher {

// Just before MPI starts.
void announce() noexcept;

// The rest is for after it has started, with that many ranks.
void note_start(std::int32_t size) noexcept;
// False too if there is no store that this knows. So a rank that has put its key asks of itself.
bool has_announced(Rank rank) noexcept;

// Whether MPI_Publish_name is known to go to the launcher, and so to leave no file behind.
bool has_name_service();
// Whether several programs were started together, as far as all ranks can tell alike.
bool has_several_programs();
// Empty if unknown.
std::string identity();

}  // namespace flopwatch::impl::mpi::launcher
