#pragma once

#include "profile/budget.hpp"
#include "profile/profile.hpp"

namespace flopwatch::impl {

// Joins the profiles of two disjoint sets of ranks, matching everything by name. It is associative
// up to the rounding of sums, and the size of the result does not grow with the number of ranks
// once that is past the budget.
Profile merge(Profile first, Profile second, const Budget& budget = {});

}  // namespace flopwatch::impl
