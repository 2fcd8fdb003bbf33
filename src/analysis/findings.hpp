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
  std::string event{};  // the one that shows it best, if there is one
};

// A run that did not finish and a debug build come first, since they qualify the rest. Then they
// fall by the seconds at stake.
std::vector<Finding> findings_of(const Profile& profile);

}  // namespace flopwatch::impl
