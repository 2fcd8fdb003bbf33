// Lists that keep their costliest items, and the sum of all others in one that has no name.
// An item has `name`, `ranks`, `seconds` and `add`.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "profile/unite.hpp"

namespace flopwatch::impl {

inline void add_by_place(std::vector<double>& sums, const std::vector<double>& more) {
  sums.resize(std::max(sums.size(), more.size()));
  for (std::size_t place = 0; place < more.size(); ++place) sums[place] += more[place];
}

// Sorts them by falling seconds, with the one for all others last.
template <class Item>
void keep_costliest(std::vector<Item>& items, std::size_t most) {
  std::ranges::sort(items, [](const Item& a, const Item& b) {
    if (a.name.empty() || b.name.empty()) return a.name > b.name;
    return a.seconds != b.seconds ? a.seconds > b.seconds : a.name < b.name;
  });
  if (items.size() <= most) return;
  items[most].name.clear();
  for (std::size_t i = most + 1; i < items.size(); ++i) items[most].add(items[i]);
  items.resize(most + 1);
}

// Adds the list of other ranks. Past the limit, which items stay can depend on the order of the
// merge. The sums do not.
template <class Item>
void join_costliest(std::vector<Item>& into, std::vector<Item>& from, std::size_t most) {
  unite(into, from, &Item::name, [](Item& item, const Item& more) {
    const std::int32_t ranks = item.ranks + more.ranks;
    item.add(more);
    item.ranks = ranks;
  });
  keep_costliest(into, most);
}

}  // namespace flopwatch::impl
