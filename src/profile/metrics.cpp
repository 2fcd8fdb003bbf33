#include "profile/metrics.hpp"

#include <algorithm>
#include <array>

namespace flopwatch::impl {
namespace {

struct Standard {
  const char* name;
  const char* unit;
  OverThreads over_threads = OverThreads::sum;
};

constexpr std::array<Standard, metric::first_counter> standard{{
    {"count", ""},
    {"time", "s", OverThreads::busiest},
    {"thread_time", "s"},
    {"threads", ""},
    {"flops", "flop"},
    {"mpi_time", "s", OverThreads::busiest},
    {"mpi_calls", ""},
    {"sends", ""},
    {"sent_bytes", "B"},
    {"receives", ""},
    {"received_bytes", "B"},
    {"reductions", ""},
    {"reduction_bytes", "B"},
    {"open", ""},
    {"messages", ""},
    {"message_bytes", "B"},
    {"flop_rate", "flop/s"},
    {"objects", ""},
    {"overhead", "s", OverThreads::busiest},
}};

}  // namespace

std::vector<Metric> standard_metrics() {
  std::vector<Metric> metrics;
  metrics.reserve(standard.size());
  for (const Standard& each : standard)
    metrics.push_back({each.name, each.unit, each.over_threads});
  return metrics;
}

OverThreads over_threads(MetricId id) {
  return id < standard.size() ? standard[id].over_threads : OverThreads::sum;
}

void Values::set(MetricId id, double value) {
  if (id >= size()) {
    if (value == 0) return;
    numbers.resize(std::size_t{id} + 1);
  }
  numbers[id] = value;
}

void Values::add(const Values& other) {
  for (MetricId id = other.size(); id-- > 0;) add(id, other[id]);
}

void Values::add_thread(const Values& other) {
  for (MetricId id = other.size(); id-- > 0;) {
    const double own = (*this)[id];
    set(id, over_threads(id) == OverThreads::sum ? own + other[id] : std::max(own, other[id]));
  }
}

}  // namespace flopwatch::impl
