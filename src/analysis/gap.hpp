// Whether a profile holds all of its run's work, so that it can stand beside others.
#pragma once

#include <optional>
#include <string>

#include "profile/profile.hpp"

namespace flopwatch::impl {

struct Gap {
  const char* id;    // as docs/comparing.md lists them
  std::string what;  // "a run that did not finish"
};

std::optional<Gap> gap_in(const Profile& profile, bool may_lack_ranks = false);

}  // namespace flopwatch::impl
