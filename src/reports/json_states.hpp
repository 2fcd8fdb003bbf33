#pragma once

#include <vector>

#include "profile/rank_state.hpp"
#include "reports/json_writer.hpp"

namespace flopwatch::impl {

// The member "live". It goes before "run", so that `top` can stop reading there.
void write_states(JsonWriter& json, const std::vector<RankState>& states);

}  // namespace flopwatch::impl
