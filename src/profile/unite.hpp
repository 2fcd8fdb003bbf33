#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace flopwatch::impl {

using Positions = std::vector<std::uint32_t>;

// Moves the items of `from` into `into`: one with a new name goes to the end, and one with a known
// name is given to `combine`. Returns where each went. The first `fixed` match by position.
template <class Item, class Combine>
Positions unite(std::vector<Item>& into, std::vector<Item>& from, std::string Item::*name,
                Combine combine, std::uint32_t fixed = 0) {
  std::uint32_t alike = fixed;  // ranks mostly have the same names in the same order
  for (; alike < std::min(into.size(), from.size()) && into[alike].*name == from[alike].*name;
       ++alike)
    combine(into[alike], from[alike]);

  Positions positions(from.size());
  std::iota(positions.begin(), positions.end(), 0);
  if (alike >= from.size()) return positions;

  // The index points into it, so it must not move.
  into.reserve(into.size() + from.size() - alike);
  std::unordered_map<std::string_view, std::uint32_t> index;
  for (std::uint32_t i = alike; i < into.size(); ++i) index.emplace(into[i].*name, i);

  for (std::uint32_t i = alike; i < from.size(); ++i) {
    if (const auto known = index.find(from[i].*name); known != index.end()) {
      positions[i] = known->second;
      combine(into[known->second], from[i]);
    } else {
      positions[i] = static_cast<std::uint32_t>(into.size());
      into.push_back(std::move(from[i]));
    }
  }
  return positions;
}

}  // namespace flopwatch::impl
