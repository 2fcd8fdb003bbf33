// The report formats. Each is a pure function of a profile.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "profile/profile.hpp"

namespace flopwatch::impl {

struct Format {
  std::string_view name;  // as in a -log_view spec
  std::string (*draw)(const Profile&);
  enum Needs { summary, tree, every_rank } needs = summary;
};

// The first is the default.
std::span<const Format> formats();

// The one line of -get_total_flops.
const Format& total_flops_format();

}  // namespace flopwatch::impl
