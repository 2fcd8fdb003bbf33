#pragma once

#include <map>
#include <string_view>
#include <utility>

#include "analysis/row.hpp"

namespace flopwatch::impl {

// Each event's or stage's time without the events and stages inside it, as a mean over ranks. It
// takes the call tree, and points into the profile.
class OwnTimes {
 public:
  explicit OwnTimes(const Profile& profile);

  bool are_known() const { return are_known_; }
  // An event that is not in the tree has none inside it that is known.
  double of(const Row& event) const;

 private:
  std::map<std::pair<std::string_view, std::string_view>, double> seconds_;  // by stage and event
  bool are_known_ = false;
};

}  // namespace flopwatch::impl
