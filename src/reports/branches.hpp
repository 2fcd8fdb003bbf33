// The call tree as the reports show it, and those reports.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "profile/profile.hpp"

namespace flopwatch::impl {

struct Branch {
  std::string name;  // raw, but told apart from its siblings and from "self" and "other"
  const Cell* cell = nullptr;
  std::vector<Branch> children;  // those that reach the threshold, by falling greatest time
  std::size_t pruned = 0;        // how many do not
  Cell other;                    // the sum of those
  Cell self;                     // what is in no child
};

// Main Stage, then the root of the other threads if they ran anything. They point into `profile`.
std::vector<Branch> branches_of(const Profile& profile, std::size_t most_children = SIZE_MAX);

// The greatest time of any rank's Main Stage.
double total_time(const std::vector<Branch>& roots);

std::string xml_report(const Profile& profile);
std::string flame_graph_report(const Profile& profile);
struct TreeLimits {
  std::size_t depth = SIZE_MAX;  // of the levels below a root
  std::size_t children = SIZE_MAX;
};
std::string tree_report(const Profile& profile, const TreeLimits& limits = {});

}  // namespace flopwatch::impl
