#pragma once

#include <span>

#include "features/waits/estimate.hpp"
#include "record/recorder.hpp"

namespace flopwatch::impl::waits {

// Adds the estimates to one rank's profile: to its rows, its tree, its sampled stacks and its list
// of communicators. `calls` are the main thread's.
void add_waiting(Profile& profile, const Recorder& main, std::span<const SampledCall> calls);

}  // namespace flopwatch::impl::waits
