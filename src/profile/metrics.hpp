// What is measured. Every quantity is a metric, and all go through the same merging code.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <vector>

#include "profile/fields.hpp"
#include "profile/unknown.hpp"

namespace flopwatch::impl {

// A position in a profile's list of metrics.
using MetricId = std::uint32_t;

inline constexpr MetricId annotation_slots = 8;

// Every list starts with these. Users' counters follow.
namespace metric {
enum : MetricId {
#define METRIC(name, unit, over_threads, recorded_in) name,
#include "profile/metrics.def"
#undef METRIC
  first_dof,
  first_error = first_dof + annotation_slots,
  first_counter = first_error + annotation_slots,
};
}  // namespace metric

enum class OverThreads : std::uint8_t { sum, busiest };

struct Metric {
  std::string name;
  std::string unit;
  // If not, no rank measured it, and its zeros mean nothing. Where only some did, it is known, and
  // the others' cells hold `unknown`.
  bool known = true;

  static void fields(auto& self, auto&& field) {
    field("name", self.name);
    field("unit", self.unit);
    field("known", self.known);
  }
  bool operator==(const Metric&) const = default;
};

std::vector<Metric> standard_metrics();
OverThreads over_threads(MetricId id);
bool is_recorded_in_ticks(MetricId id);

// In entries that are sorted by `id`, the first that is not below it.
template <class Entries>
auto lower_bound_of(Entries& entries, MetricId id) {
  // Most rows have the first few metrics, and no others.
  if (entries.empty() || entries.back().id < id) return entries.end();
  if (id < entries.size() && entries[id].id == id) return entries.begin() + id;
  return std::partition_point(entries.begin(), entries.end(),
                              [id](const auto& entry) { return entry.id < id; });
}

// A number for each metric, most of them zero. Those up to flops have fixed slots and never
// allocate. Any other takes memory only while it is not zero.
class Values {
 public:
  struct Entry {
    MetricId id = 0;
    double value = 0;

    static void fields(auto& self, auto&& field) {
      field("id", self.id);
      field("value", self.value);
    }
    bool operator==(const Entry& other) const { return id == other.id && same(value, other.value); }
  };

  static constexpr MetricId fixed_slots = metric::flops + 1;

  Values() = default;
  Values(std::initializer_list<Entry> entries) {
    for (const auto& [id, value] : entries) set(id, value);
  }

  double operator[](MetricId id) const {
    if (id < fixed_slots) return fixed_[id];
    const auto found = lower_bound_of(sparse_, id);
    return found != sparse_.end() && found->id == id ? found->value : 0;
  }

  // Whether all are zero.
  bool empty() const { return sparse_.empty() && fixed_ == Slots{}; }
  // Visits those that are not zero, in order.
  template <class Visit>
  void for_each(Visit visit) const {
    for (MetricId id = 0; id < fixed_slots; ++id) {
      if (fixed_[id] != 0) visit(id, fixed_[id]);
    }
    for (const Entry& entry : sparse_) visit(entry.id, entry.value);
  }

  // Makes room for so many metrics past the fixed ones.
  void reserve(std::size_t metrics) { sparse_.reserve(metrics); }
  // Quickest in rising order of `id`.
  void set(MetricId id, double value) {
    if (id >= fixed_slots) return set_sparse(id, value);
    fixed_[id] = value + 0.0;  // never -0
  }
  void add(MetricId id, double amount) { set(id, (*this)[id] + amount); }
  // Adds what happened at another time, or on another rank.
  void add(const Values& other);
  // Adds what another thread did meanwhile, by each metric's own rule.
  void add_thread(const Values& other);

  static void fields(auto& self, auto&& field) {
    field("fixed", self.fixed_);
    field("sparse", self.sparse_);
  }
  bool operator==(const Values& other) const;

 private:
  using Slots = std::array<double, fixed_slots>;

  void set_sparse(MetricId id, double value);

  Slots fixed_{};
  std::vector<Entry> sparse_;  // by id
};

// A log may give these without their parts.
inline double messages_in(const Values& values) {
  return values[metric::messages] != 0 ? values[metric::messages]
                                       : values[metric::sends] + values[metric::receives];
}

inline double message_bytes_in(const Values& values) {
  return values[metric::message_bytes] != 0
             ? values[metric::message_bytes]
             : values[metric::sent_bytes] + values[metric::received_bytes];
}

// No clock is finer, and further digits would take half of a saved profile.
double rounded_to_nanoseconds(double seconds);
// Rounds in that way.
void ticks_to_seconds(Values& values, double seconds_per_tick);
// Adds those of the whole run's metrics that follow from the others.
Values with_run_metrics(Values total);

}  // namespace flopwatch::impl
