// Parts of a profile, as profiles. A request that selects nothing throws std::invalid_argument.
#pragma once

#include <string>
#include <string_view>

#include "profile/profile.hpp"

namespace flopwatch::impl {

// A pattern ignores case. One with * or ? must match the whole name, and any other some part.
bool matches(const std::string& pattern, std::string_view name);

Profile only_rank(Profile profile, Rank rank);

// These leave the totals alone, and drop the tree.
Profile only_stages(Profile profile, const std::string& pattern);
Profile only_events(Profile profile, const std::string& pattern);

}  // namespace flopwatch::impl
