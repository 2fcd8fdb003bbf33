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
  enum Needs { summary, tree, every_rank, all_there_is, samples } needs = summary;
  unsigned traits = 0;

  // It has a place to say that the run failed or did not finish.
  static constexpr unsigned tells_of_failure = 1;
  // It cannot be drawn for some of the stages, events or ranks.
  static constexpr unsigned whole_run_only = 2;
  // Asking for it turns on the counting of traffic and waiting.
  static constexpr unsigned needs_waits = 4;

  bool has(unsigned trait) const { return (traits & trait) != 0; }
};

// The first is the default.
std::span<const Format> formats();

// Separated by commas.
std::string format_names();

// Throws std::invalid_argument, with the names that there are.
const Format& format_named(std::string_view name);

// The name of the format that a file's ending stands for, in any case; or empty. Whoever has no
// format of that name writes its default.
std::string_view format_name_of_file(std::string_view file);

// The one of formats() that a file's ending stands for; or null.
const Format* format_of_file(std::string_view file);

// The one line of -get_total_flops.
const Format& total_flops_format();

}  // namespace flopwatch::impl
