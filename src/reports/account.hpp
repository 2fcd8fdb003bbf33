// The account of a run's time, and the hosts that it ran on, for people.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "profile/profile.hpp"
#include "reports/layout.hpp"

namespace flopwatch::impl {

struct ShownPart {
  std::string_view name;
  std::string_view label;
  char mark;  // in a bar of text
  double seconds = 0;
  double share = 0;
};

// All that there are, in their order and without figures.
std::vector<ShownPart> parts_to_show(bool tells_waiting);

// Those that take any of the run. Empty unless the kernel's figures were taken.
std::vector<ShownPart> shown_parts(const Profile& profile);

// "2 busy threads on 2 CPUs, and memory peaks at 90 MB of 25 GB".
std::string use_of(const Host& host);

// A bar with its key, and a sentence on the hosts. May be empty.
std::string account_text(const Profile& profile, const Style& style);

}  // namespace flopwatch::impl
