// Takes figures that would mislead out of one rank's snapshot.
#pragma once

#include <set>

#include "profile/profile.hpp"
#include "record/ids.hpp"

namespace flopwatch::impl {

// For events that may only launch work on a GPU. The tree keeps their times, which are the host's
// and must add up, and loses their flops, so that it shows no rate.
void withhold_times(Profile& snapshot, const std::set<EventId>& events);

// For a rank on which MPI did not tell the size of some message.
void withhold_received_bytes(Profile& snapshot);

}  // namespace flopwatch::impl
