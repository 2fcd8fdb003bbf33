#include "profile/profile.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <tuple>
#include <utility>

namespace flopwatch::impl {

bool Spread::operator==(const Spread& other) const {
  return same(min, other.min) && same(max, other.max) && same(sum, other.sum) &&
         min_rank == other.min_rank && max_rank == other.max_rank;
}

Spread joined(const Spread& a, const Spread& b) {
  if (!is_known(a.sum) || !is_known(b.sum)) return unknown_spread;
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

Values Cell::sums() const {
  Values sums;
  sums.numbers.reserve(spreads.size());
  for (const Spread& spread : spreads) sums.numbers.push_back(spread.sum);
  return sums;
}

bool Cell::operator==(const Cell& other) const {
  for (MetricId id = 0; id < std::max(spreads.size(), other.spreads.size()); ++id) {
    if ((*this)[id] != other[id]) return false;
  }
  return ranks == other.ranks && bins == other.bins;
}

bool Profile::is_incomplete() const {
  return !run.read_from.empty() &&
         std::any_of(metadata.begin(), metadata.end(),
                     [](const Metadata& entry) { return entry.key == incomplete_key; });
}

void require_every_rank(const Profile& profile) {
  if (profile.bin_width == 1 && profile.knows_ranks()) return;
  const std::string need = "this needs each rank's own figures, but ";
  if (!profile.run.read_from.empty())
    throw std::invalid_argument{need + "a " + profile.run.read_from +
                                " does not have them; a saved profile or a CSV does"};
  throw std::invalid_argument{need + "the profile keeps only sums over " +
                              std::to_string(profile.bin_width) +
                              " ranks at a time; run again with a higher -log_rank_budget"};
}

}  // namespace flopwatch::impl
