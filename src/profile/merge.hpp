#pragma once

#include <cstddef>

#include "profile/profile.hpp"

namespace flopwatch::impl {

// How many bins a profile holds, over all its cells, before neighbouring ranks share one.
inline constexpr std::size_t default_rank_budget = std::size_t{1} << 20;

// How many open events and kinds of misuse a merged profile lists. The first ones are kept.
inline constexpr std::size_t max_listed = 4096;

// Joins the profiles of two disjoint sets of ranks, matching everything by name. It is associative
// up to the rounding of sums, and the size of the result does not grow with the number of ranks
// once that is past `rank_budget`.
Profile merge(Profile first, Profile second, std::size_t rank_budget = default_rank_budget);

}  // namespace flopwatch::impl
