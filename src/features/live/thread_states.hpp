#pragma once

#include <vector>

#include "profile/profile.hpp"
#include "record/logger.hpp"

namespace flopwatch::impl {

// Where each thread is, given a snapshot of one rank that was just taken from the logger.
std::vector<ThreadState> thread_states(const Profile& snapshot, const Logger& logger);

// Since the log started.
Activity activity_in(const Profile& snapshot);

}  // namespace flopwatch::impl
