// What an expert would say of a profile.
#pragma once

#include <string>
#include <vector>

#include "profile/profile.hpp"

namespace flopwatch::impl {

// The sentences are printable.
struct Finding {
  std::string stage;  // empty if it concerns the whole run
  double seconds;     // at stake; may be unknown
  std::string what;
  std::string evidence;
  std::string advice;
};

// A debug build comes first, since it voids the rest. Then they fall by the seconds at stake.
std::vector<Finding> findings_of(const Profile& profile);

}  // namespace flopwatch::impl
