#pragma once

#include <vector>

#include "profile/profile.hpp"
#include "record/logger.hpp"

namespace flopwatch::impl {

// Where each thread is, given a snapshot of one rank that was just taken from the logger.
std::vector<ThreadState> whereabouts(const Profile& snapshot, const Logger& logger);

// The time inside MPI counts when a call returns, which in a hung job is never. This adds that of
// the main thread's call to the run, the current stage and the open events.
void add_open_mpi_call(Profile& snapshot, const ThreadState& main, StageId stage);

// Since the log started.
Activity activity_in(const Profile& snapshot);

}  // namespace flopwatch::impl
