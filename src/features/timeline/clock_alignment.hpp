// Finding how the ranks' clocks stand to rank 0's.
#pragma once

#include <cstdint>
#include <optional>

#include "features/timeline/shared/format.hpp"
#include "ports/adapter.hpp"
#include "record/clock.hpp"

namespace flopwatch::impl {

// Collective. Ranks that give the same `host` probably share a clock.
//
// The first ranks of the hosts compare clocks along a binomial tree, in log(hosts) rounds. Then
// those of each host do the same among themselves, since a container may have a clock of its own.
// A rank that runs out of memory gets nothing, and so may others.
std::optional<timeline::Alignment> align_clocks(Job& job, const Clock& clock, std::uint64_t host);

// What the host's calendar clock showed at those ticks, which must be recent.
timeline::Moment moment_at(Ticks ticks, const Clock& clock);

}  // namespace flopwatch::impl
