#pragma once

#include <string>

#include "profile/profile.hpp"

namespace flopwatch::impl {

// The account, the efficiencies and the findings, as JSON for scripts.
std::string analysis_report(const Profile& profile);

}  // namespace flopwatch::impl
