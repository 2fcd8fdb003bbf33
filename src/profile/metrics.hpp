// What is measured. Every quantity is a metric, and all go through the same merging code.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace flopwatch::impl {

// A position in a profile's list of metrics.
using MetricId = std::uint32_t;

// Every list starts with these. Users' counters follow. The commonest come first, because rows
// leave out their trailing zeros.
namespace metric {
enum : MetricId {
  count,        // outermost begins of an event, or pushes of a stage
  time,         // on the busiest thread
  thread_time,  // summed over threads
  threads,      // how many thread slots spent time there
  flops,
  mpi_time,
  mpi_calls,
  sends,
  sent_bytes,
  receives,
  received_bytes,
  reductions,
  reduction_bytes,
  open,  // calls that had not ended

  // Known for the whole run only. The first three follow from others, but their extremes over
  // ranks do not.
  messages,       // sends and receives
  message_bytes,  // sent and received
  flop_rate,
  objects,
  overhead,  // an estimate of what flopwatch itself cost

  first_counter,
};
}  // namespace metric

// A thread keeps running totals of the metrics below this, and of users' counters.
inline constexpr MetricId end_of_standard_totals = metric::open;

enum class OverThreads : std::uint8_t { sum, busiest };

struct Metric {
  std::string name;
  std::string unit;
  OverThreads over_threads = OverThreads::sum;

  bool operator==(const Metric&) const = default;
};

std::vector<Metric> standard_metrics();
OverThreads over_threads(MetricId id);

// A number for each metric. Those past the end are zero.
struct Values {
  std::vector<double> numbers;

  double operator[](MetricId id) const { return id < numbers.size() ? numbers[id] : 0; }
  MetricId size() const { return static_cast<MetricId>(numbers.size()); }

  void set(MetricId id, double value);
  void add(MetricId id, double amount) { set(id, (*this)[id] + amount); }
  // Adds what happened at another time, or on another rank.
  void add(const Values& other);
  // Adds what another thread did meanwhile, by each metric's own rule.
  void add_thread(const Values& other);

  bool operator==(const Values&) const = default;
};

}  // namespace flopwatch::impl
