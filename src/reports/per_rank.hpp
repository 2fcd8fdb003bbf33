// The reports that list every rank's own values. They throw if the profile has binned its ranks.
#pragma once

#include <string>

#include "profile/profile.hpp"

namespace flopwatch::impl {

std::string csv_report(const Profile& profile);
std::string python_report(const Profile& profile);

// Zeros if the rank does not have the cell.
const Values& values_on(Rank rank, const Cell& cell);

}  // namespace flopwatch::impl
