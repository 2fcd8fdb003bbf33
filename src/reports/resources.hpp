// The files and the parallel regions of a run, for people.
#pragma once

#include <string>

#include "profile/profile.hpp"
#include "reports/layout.hpp"

namespace flopwatch::impl {

std::string shown_name(const FileUse& file);
std::string shown_name(const ParallelRegion& region);

// All that is known of one, as sentences.
std::string details_of(const FileUse& file);
std::string details_of(const ParallelRegion& region);

// Tables of those that take a hundredth of the run. May be empty.
std::string leading_files(const Profile& profile, const Style& style);
std::string leading_regions(const Profile& profile, const Style& style);

}  // namespace flopwatch::impl
