#pragma once

#include <string>

#include "profile/profile.hpp"

namespace flopwatch::impl {

// The saved profile, from which the whole profile can be read back. It is a stored format: see
// docs/profile-format.md before changing it.
std::string json_report(const Profile& profile);

}  // namespace flopwatch::impl
