#pragma once

#include <vector>

#include "profile/rank_state.hpp"
#include "readers/json_value.hpp"

namespace flopwatch::impl {

// The member "live" of a saved profile, if it has one.
std::vector<RankState> states_in(const JsonValue& root);

}  // namespace flopwatch::impl
