// The figures in a saved profile.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "profile/profile.hpp"
#include "readers/json_value.hpp"

namespace flopwatch::impl {

// The positions of the names in one of a profile's lists.
class NameIndex {
 public:
  void add(const JsonValue& name, std::size_t place) {
    if (!places_.emplace(name.text(), place).second) name.refuse("repeats an earlier name");
  }

  std::optional<std::uint32_t> find(const std::string& name) const {
    const auto found = places_.find(name);
    return found != places_.end() ? std::optional{found->second} : std::nullopt;
  }

  std::uint32_t of(const JsonValue& name) const {
    const auto place = find(name.text());
    if (!place) name.refuse("is not among the names listed");
    return *place;
  }

 private:
  std::unordered_map<std::string, std::uint32_t> places_;
};

// Reads the cells of a profile whose names have been read. A metric that is in neither index is
// passed over.
class CellReader {
 public:
  explicit CellReader(const Profile& profile) : profile_{profile} {}

  Cell cell_in(const JsonValue& row, std::int32_t bin_width) const;
  // From "tree_columns". Parents come before their children, but the depth is not checked.
  std::vector<TreeNode> tree_in(const JsonValue& columns) const;

  NameIndex metrics;
  NameIndex counters;

 private:
  template <class Visit>
  void for_each_metric(const JsonValue& from, Visit visit) const;
  std::vector<Bin> bins_in(const JsonValue& from, std::int32_t ranks, std::int32_t width) const;

  const Profile& profile_;
};

}  // namespace flopwatch::impl
