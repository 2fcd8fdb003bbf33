// The call trees of one or more runs, laid over each other.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "profile/profile.hpp"

namespace flopwatch::impl {

// It points into the profiles.
struct CallPath {
  std::uint32_t parent;  // a position before this one's, or no_parent
  NodeKind kind;
  std::string_view name;
  std::string_view stage;  // the innermost above it; empty if there is none
  bool is_mpi_call;
  std::vector<const Cell*> cells;    // by run; null where it has no such path
  std::vector<double> seconds;       // by run: the mean over ranks
  std::vector<double> self_seconds;  // the part of that which is in no child
};

// At most `most` of them: those that are longest in some run.
std::vector<CallPath> call_paths_of(std::span<const Profile> profiles, std::size_t most);

}  // namespace flopwatch::impl
