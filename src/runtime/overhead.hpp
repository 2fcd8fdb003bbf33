#pragma once

#include "profile/profile.hpp"
#include "record/logger.hpp"

namespace flopwatch::impl {

// Times a few hundred calls of each kind in a scratch logger, and from that estimates what the
// calls in `logger` cost its busiest thread. `profile` is a snapshot of `logger`.
void add_overhead_estimate(Profile& profile, const Logger& logger);

}  // namespace flopwatch::impl
