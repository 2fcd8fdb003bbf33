// The figures of one row of a profile, over ranks.
#pragma once

#include <cstdint>
#include <vector>

#include "profile/fields.hpp"
#include "profile/metrics.hpp"
#include "profile/rank_state.hpp"

namespace flopwatch::impl {

// One metric over the ranks that have a cell. A tie goes to the lowest rank. Any part may be
// unknown.
struct Spread {
  double min = 0;
  double max = 0;
  double sum = 0;
  Rank min_rank = 0;
  Rank max_rank = 0;

  static void fields(auto& self, auto&& field) {
    field("min", self.min);
    field("max", self.max);
    field("sum", self.sum);
    field("min_rank", self.min_rank, Form{.is_nullable = true});
    field("max_rank", self.max_rank, Form{.is_nullable = true});
  }
  bool operator==(const Spread& other) const;
};

inline constexpr Spread unknown_spread{unknown, unknown, unknown, unknown_rank, unknown_rank};

// Of ranks that all have the same value.
inline Spread uniform_spread(double value, Rank first_rank, std::int32_t ranks = 1) {
  return is_known(value) ? Spread{value, value, value * ranks, first_rank, first_rank}
                         : unknown_spread;
}

// Unknown if either is.
Spread joined(const Spread& a, const Spread& b);

// The values of one rank or, once a profile is over its budget, the sums of neighbouring ranks.
struct Bin {
  Rank first_rank = 0;  // the lowest of those that have the cell
  std::int32_t ranks = 0;
  Values sums;

  static void fields(auto& self, auto&& field) {
    field("rank", self.first_rank);
    field("ranks", self.ranks);
    field("sums", self.sums);
  }
  bool operator==(const Bin&) const = default;
};

// The width of a bin that holds every rank.
inline constexpr std::int32_t all_ranks = INT32_MAX;

// What the ranks measured for the whole run, for a stage, for an event in a stage, or for a node of
// the tree. The spreads stay exact however the ranks are binned.
class Cell {
 public:
  std::int32_t ranks = 0;  // how many have it
  std::vector<Bin> bins;   // in rank order

  static Cell of_rank(Rank rank, Values values);
  // The extremes are those of the bins' means.
  static Cell of_bins(std::vector<Bin> bins);

  Spread operator[](MetricId id) const {
    if (has_implicit_spreads()) return uniform_spread(bins.front().sums[id], first_rank());
    const auto found = lower_bound_of(spreads_, id);
    return found != spreads_.end() && found->id == id ? found->spread : zero();
  }
  // Calls visit(id, spread) for the metrics that are not zero on all ranks, in order.
  template <class Visit>
  void for_each(Visit visit) const {
    if (has_implicit_spreads()) {
      return bins.front().sums.for_each(
          [&](MetricId id, double value) { visit(id, uniform_spread(value, first_rank())); });
    }
    const Spread none = zero();
    for (const Entry& entry : spreads_) {
      if (entry.spread.max != 0 || entry.spread != none) visit(entry.id, entry.spread);
    }
  }
  // Over all ranks.
  Values sums() const;
  Rank first_rank() const { return bins.empty() ? 0 : bins.front().first_rank; }
  // Whether it has neither ranks nor spreads.
  bool empty() const { return ranks == 0 && spreads_.empty(); }

  // For the cell of one rank.
  void add(const Values& more);
  // For readers. It leaves the bins as they are.
  void set(MetricId id, const Spread& spread);
  // Makes a metric unknown on all the cell's ranks.
  void set_unknown(MetricId id);

  // Adds the cell of other ranks.
  void join(Cell other);
  // Gives one bin to the ranks with equal rank / width.
  void rebin(std::int32_t width);
  // Metric `id` becomes `new_ids[id]`.
  void renumber_metrics(const std::vector<MetricId>& new_ids);

  static void fields(auto& self, auto&& field) {
    field("ranks", self.ranks);
    field("bins", self.bins);
    field("spreads", self.spreads_);
  }
  bool operator==(const Cell& other) const;

 private:
  struct Entry {
    MetricId id = 0;
    Spread spread;

    static void fields(auto& self, auto&& field) {
      field("id", self.id);
      field("spread", self.spread);
    }
  };

  // One rank's spreads follow from its bin, and so take no memory.
  bool has_implicit_spreads() const { return ranks == 1 && spreads_.empty(); }
  void make_spreads_explicit();
  // Adds the spread, as zero, if it is not there.
  Spread& reach(MetricId id);
  Spread zero() const { return uniform_spread(0, first_rank()); }

  std::vector<Entry> spreads_;  // by id; those that are missing are zero
};

// Summed over ranks.
inline double messages_in(const Cell& cell) {
  const double whole = cell[metric::messages].sum;
  return whole != 0 ? whole : cell[metric::sends].sum + cell[metric::receives].sum;
}

inline double message_bytes_in(const Cell& cell) {
  const double whole = cell[metric::message_bytes].sum;
  return whole != 0 ? whole : cell[metric::sent_bytes].sum + cell[metric::received_bytes].sum;
}

// Visits every cell in a profile, or in any field of one.
template <class Value, class Visit>
void for_each_cell(Value& value, const Visit& visit) {
  if constexpr (std::is_same_v<std::remove_const_t<Value>, Cell>) {
    visit(value);
  } else if constexpr (IsMap<Value>) {
    for (auto& entry : value) for_each_cell(entry.second, visit);
  } else if constexpr (IsList<Value>) {
    for (auto& item : value) for_each_cell(item, visit);
  } else if constexpr (HasFields<Value>) {
    for_each_field(value, [&](std::string_view /*key*/, auto& field, const Form& /*form*/) {
      for_each_cell(field, visit);
    });
  }
}

}  // namespace flopwatch::impl
