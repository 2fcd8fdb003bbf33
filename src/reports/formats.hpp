// The report formats. Each is a pure function of a profile.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "profile/profile.hpp"

namespace flopwatch::impl {

struct Format {
  std::string_view name;
  std::string_view petsc_name;  // which is accepted too
  std::string (*draw)(const Profile&);
  // With `all_there_is`, the tree is gathered for it, but it can do without.
  enum Needs { summary, tree, every_rank, all_there_is } needs = summary;
};

// The first is the default.
std::span<const Format> formats();

// Throws std::invalid_argument, with the names that there are.
const Format& format_named(std::string_view name);

// The one line of -get_total_flops.
const Format& total_flops_format();

}  // namespace flopwatch::impl
