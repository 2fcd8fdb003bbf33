#include "profile/cell.hpp"

#include <algorithm>
#include <iterator>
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

Cell Cell::of_rank(Rank rank, Values values) {
  Cell cell;
  cell.ranks = 1;
  cell.bins.push_back({rank, 1, std::move(values)});
  return cell;
}

Cell Cell::of_bins(std::vector<Bin> bins) {
  Cell cell;
  cell.bins = std::move(bins);
  for (const Bin& bin : cell.bins) cell.ranks += bin.ranks;
  if (cell.ranks == 1 && cell.bins.size() == 1) return cell;
  for (const Bin& bin : cell.bins)
    bin.sums.for_each([&](MetricId id, double /*sum*/) { cell.reach(id); });
  for (auto& [id, spread] : cell.spreads_) {
    for (const Bin& bin : cell.bins) {
      const double mean = bin.sums[id] / std::max(bin.ranks, 1);
      const Spread own{mean, mean, bin.sums[id], bin.first_rank, bin.first_rank};
      spread = &bin == cell.bins.data() ? own : joined(spread, own);
    }
  }
  return cell;
}

Values Cell::sums() const {
  if (has_implicit_spreads()) return bins.front().sums;
  Values sums;
  for (const Entry& entry : spreads_) sums.set(entry.id, entry.spread.sum);
  return sums;
}

void Cell::add(const Values& more) {
  bins.front().sums.add(more);
  spreads_.clear();
}

void Cell::set(MetricId id, const Spread& spread) {
  if (ranks > 0 && spread == (*this)[id]) return;
  make_spreads_explicit();
  reach(id) = spread;
}

void Cell::set_unknown(MetricId id) {
  if (ranks == 0) return;
  for (Bin& bin : bins) bin.sums.set(id, unknown);
  set(id, unknown_spread);
}

void Cell::join(Cell other) {
  if (other.ranks == 0) return;
  if (ranks == 0) return std::swap(*this, other);

  make_spreads_explicit();
  other.for_each([this](MetricId id, const Spread& /*spread*/) { reach(id); });
  for (auto& [id, spread] : spreads_) {
    spread = joined(spread, other[id]);
    if (is_recorded_in_ticks(id)) spread.sum = rounded_to_nanoseconds(spread.sum);
  }
  ranks += other.ranks;

  bins.reserve(bins.size() + other.bins.size());  // the budget allows for no spare room
  const auto middle = bins.insert(bins.end(), std::make_move_iterator(other.bins.begin()),
                                  std::make_move_iterator(other.bins.end()));
  const auto by_rank = [](const Bin& a, const Bin& b) { return a.first_rank < b.first_rank; };
  if (by_rank(*middle, *std::prev(middle)))
    std::inplace_merge(bins.begin(), middle, bins.end(), by_rank);
}

void Cell::rebin(std::int32_t width) {
  if (bins.size() < 2) return;
  auto last = bins.begin();
  for (auto bin = std::next(last); bin != bins.end(); ++bin) {
    if (last->first_rank / width == bin->first_rank / width) {
      last->ranks += bin->ranks;
      last->sums.add(bin->sums);
    } else if (++last != bin) {
      *last = std::move(*bin);
    }
  }
  bins.erase(std::next(last), bins.end());
  bins.shrink_to_fit();
  // A bin of all ranks is saved as the spreads' sums, so it must be rounded as they are.
  if (width == all_ranks) {
    for (const Entry& entry : spreads_) bins.front().sums.set(entry.id, entry.spread.sum);
  }
}

void Cell::renumber_metrics(const std::vector<MetricId>& new_ids) {
  for (Entry& entry : spreads_) entry.id = new_ids[entry.id];
  std::sort(spreads_.begin(), spreads_.end(),
            [](const Entry& a, const Entry& b) { return a.id < b.id; });
  for (Bin& bin : bins) {
    Values sums;
    bin.sums.for_each([&](MetricId id, double sum) { sums.set(new_ids[id], sum); });
    bin.sums = std::move(sums);
  }
}

bool Cell::operator==(const Cell& other) const {
  bool are_equal = ranks == other.ranks && bins == other.bins;
  for_each([&](MetricId id, const Spread& spread) { are_equal &= spread == other[id]; });
  other.for_each([&](MetricId id, const Spread& spread) { are_equal &= spread == (*this)[id]; });
  return are_equal;
}

void Cell::make_spreads_explicit() {
  if (!has_implicit_spreads()) return;
  std::size_t count = 0;
  for_each([&](MetricId /*id*/, const Spread& /*spread*/) { ++count; });
  std::vector<Entry> spreads;
  spreads.reserve(count);
  for_each([&](MetricId id, const Spread& spread) { spreads.push_back({id, spread}); });
  spreads_ = std::move(spreads);
}

Spread& Cell::reach(MetricId id) {
  const auto place = lower_bound_of(spreads_, id);
  const bool is_there = place != spreads_.end() && place->id == id;
  return (is_there ? place : spreads_.insert(place, {id, zero()}))->spread;
}

}  // namespace flopwatch::impl
