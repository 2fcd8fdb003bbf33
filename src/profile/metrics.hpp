// What is measured. Every quantity is a metric, and all go through the same merging code.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "profile/unknown.hpp"

namespace flopwatch::impl {

// A position in a profile's list of metrics.
using MetricId = std::uint32_t;

inline constexpr MetricId annotation_slots = 8;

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
  gpu_flops,  // these are among the flops too
  gpu_time,   // added over streams
  copies_to_gpu,
  bytes_to_gpu,
  copies_from_gpu,
  bytes_from_gpu,

  open,       // calls that had not ended
  sync_time,  // waiting in the barriers of -log_sync, before the event
  // Time less mpi_time, once ranks share bins, from which its extremes could no longer be had.
  time_outside_mpi,
  other_threads_flops,  // the part of an event's flops that other threads did for the main thread

  // For -log_view_gpu_time: the spans that began, and those timed on each side.
  gpu_spans,
  gpu_device_spans,
  gpu_host_spans,
  gpu_span_flops,  // the GPU flops that belong to spans

  // For -log_view_memory, in bytes.
  heap_change,
  passing_memory,  // the most by which a call's peak exceeded its end
  peak_rise,
  resident_change,

  // Measured for the whole run only. The first three follow from others, but their extremes over
  // ranks do not.
  messages,       // sends and receives
  message_bytes,  // sent and received
  flop_rate,
  objects,  // created
  peak_memory,
  overhead,          // an estimate of what flopwatch itself cost
  timeline_wait,     // for the disk
  timeline_dropped,  // calls and messages

  // What the program has said of an event. If `annotated` is 1, the slots that it left are -1.
  annotated,
  first_dof,
  first_error = first_dof + annotation_slots,

  first_counter = first_error + annotation_slots,
};
}  // namespace metric

// A thread keeps running totals of the metrics below this, and of users' counters.
inline constexpr MetricId end_of_standard_totals = metric::open;

enum class OverThreads : std::uint8_t { sum, busiest };

struct Metric {
  std::string name;
  std::string unit;
  bool known = true;  // if not, its zeros mean nothing

  bool operator==(const Metric&) const = default;
};

std::vector<Metric> standard_metrics();
OverThreads over_threads(MetricId id);

// A number for each metric. Those past the end are zero.
struct Values {
  std::vector<double> numbers;

  double operator[](MetricId id) const { return id < numbers.size() ? numbers[id] : 0; }
  MetricId size() const { return static_cast<MetricId>(numbers.size()); }

  bool empty() const { return numbers.empty(); }
  // Visits those that are not zero, in order.
  template <class Visit>
  void for_each(Visit visit) const {
    for (MetricId id = 0; id < size(); ++id) {
      if (numbers[id] != 0) visit(id, numbers[id]);
    }
  }

  void set(MetricId id, double value);
  void add(MetricId id, double amount) { set(id, (*this)[id] + amount); }
  // Adds what happened at another time, or on another rank.
  void add(const Values& other);
  // Adds what another thread did meanwhile, by each metric's own rule.
  void add_thread(const Values& other);

  bool operator==(const Values& other) const;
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

void ticks_to_seconds(Values& values, double seconds_per_tick);
// Adds those of the whole run's metrics that follow from the others.
Values with_run_metrics(Values total);

}  // namespace flopwatch::impl
