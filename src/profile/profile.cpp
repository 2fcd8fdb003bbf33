#include "profile/profile.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

namespace flopwatch::impl {

Spread joined(const Spread& a, const Spread& b) {
  const Spread& low = std::tie(a.min, a.min_rank) < std::tie(b.min, b.min_rank) ? a : b;
  const Spread& high = std::tie(a.max, b.max_rank) > std::tie(b.max, a.max_rank) ? a : b;
  return {low.min, high.max, a.sum + b.sum, low.min_rank, high.max_rank};
}

void Samples::add(const Samples& more) {
  if (more.count == 0) return;
  min = count > 0 ? std::min(min, more.min) : more.min;
  max = count > 0 ? std::max(max, more.max) : more.max;
  // The square of a tiny gap would raise the host's underflow flag.
  const double gap = std::abs(more.mean() - mean());
  if (gap > 1e-140) squared_deviations += gap * gap * count * more.count / (count + more.count);
  squared_deviations += more.squared_deviations;
  count += more.count;
  sum += more.sum;
}

Cell Cell::of_rank(Rank rank, Values values) {
  Cell cell;
  cell.ranks = 1;
  cell.spreads.reserve(values.size());
  for (const double value : values.numbers)
    cell.spreads.push_back({value, value, value, rank, rank});
  cell.bins.push_back({rank, 1, std::move(values)});
  return cell;
}

Cell Cell::of_bins(std::vector<Bin> bins) {
  Cell cell;
  MetricId metrics = 0;
  for (const Bin& bin : bins) metrics = std::max(metrics, bin.sums.size());
  cell.spreads.resize(metrics);
  for (const Bin& bin : bins) {
    for (MetricId id = 0; id < metrics; ++id) {
      const double mean = bin.sums[id] / std::max(bin.ranks, 1);
      const Spread own{mean, mean, bin.sums[id], bin.first_rank, bin.first_rank};
      cell.spreads[id] = cell.ranks == 0 ? own : joined(cell.spreads[id], own);
    }
    cell.ranks += bin.ranks;
  }
  cell.bins = std::move(bins);
  return cell;
}

void Cell::add(const Values& more) {
  Bin own = std::move(bins.front());
  own.sums.add(more);
  *this = of_rank(own.first_rank, std::move(own.sums));
}

Spread Cell::operator[](MetricId id) const {
  if (id < spreads.size()) return spreads[id];
  const Rank first = bins.empty() ? 0 : bins.front().first_rank;
  return {0, 0, 0, first, first};
}

}  // namespace flopwatch::impl
