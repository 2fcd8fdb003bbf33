// What was run, on what and with what, and how that differs between runs.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "profile/profile.hpp"

namespace flopwatch::impl {

// Without its folder. For Python it is the script or the module. Empty if it is not known.
std::string program_of(const Profile& profile);
// The busy threads of a usual rank.
std::int32_t threads_of(const Profile& profile);

// Printable values by their names. Of a kind that is there, a missing name was not set.
struct Setup {
  enum Kind : std::uint8_t {
    program,
    arguments,
    labels,
    ranks,
    threads,
    hosts,
    libraries,
    environment,
    options,
    kinds
  };
  using Values = std::map<std::string, std::string>;

  explicit Setup(const Profile& profile);
  std::string program_name() const;

  std::array<std::optional<Values>, kinds> by_kind;  // nothing where a log does not say
};

struct SetupDifference {
  // Whether the program may have been told to do something else.
  bool decides_the_work() const;
  // "a", "a and b", or "a, b and 7 more", of the runs from `first` up to `last`.
  std::string words(std::size_t first, std::size_t last) const;

  Setup::Kind kind;
  std::string name;
  std::vector<std::optional<std::string>> values;  // by run; empty if it was not set
};
std::vector<SetupDifference> differences_of(std::span<const Setup> setups);
std::vector<SetupDifference> differences_of(std::span<const Profile> profiles);

// "'gmx' and 'pw.x'", or nothing if all that name their program agree.
std::string different_programs(std::span<const Profile> profiles);

// The share of the run for which the main threads waited for a core, if that is enough to matter.
std::optional<double> disturbance_of(const Profile& profile);

// What else makes the runs' figures hard to compare, as printable sentences.
std::vector<std::string> warnings_on(std::span<const Profile> profiles);

}  // namespace flopwatch::impl
