#pragma once

#include <cstdint>
#include <optional>

#include "profile/rank_set.hpp"

namespace flopwatch::impl::timeline {

using Nanoseconds = std::int64_t;

// What to keep of a timeline.
struct Cut {
  std::optional<RankSet> ranks;
  Nanoseconds from = 0;
  Nanoseconds to = INT64_MAX;
  Nanoseconds shortest = 0;
};

}  // namespace flopwatch::impl::timeline
