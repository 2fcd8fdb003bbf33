#include "profile/profile.hpp"

#include <utility>

namespace flopwatch::impl {

Cell Cell::of_rank(Rank rank, Values values) {
  Cell cell;
  cell.ranks = 1;
  cell.spreads.reserve(values.size());
  for (const double value : values.numbers)
    cell.spreads.push_back({value, value, value, rank, rank});
  cell.bins.push_back({rank, 1, std::move(values)});
  return cell;
}

Spread Cell::operator[](MetricId id) const {
  if (id < spreads.size()) return spreads[id];
  const Rank first = bins.empty() ? 0 : bins.front().first_rank;
  return {0, 0, 0, first, first};
}

}  // namespace flopwatch::impl
