#pragma once

#include <string>

#include "features/dump/journal.hpp"
#include "profile/profile.hpp"

namespace flopwatch::impl {

// The file of -log, from one rank's profile.
std::string dump_report(const Profile& profile, const Journal& journal);

}  // namespace flopwatch::impl
