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

constexpr std::array<Standard, metric::first_dof> standard{{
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
    {"gpu_flops", "flop"},
    {"gpu_time", "s"},
    {"copies_to_gpu", ""},
    {"bytes_to_gpu", "B"},
    {"copies_from_gpu", ""},
    {"bytes_from_gpu", "B"},
    {"open", ""},
    {"sync_time", "s", OverThreads::busiest},
    {"time_outside_mpi", "s", OverThreads::busiest},
    {"other_threads_flops", "flop"},
    {"gpu_spans", ""},
    {"gpu_device_spans", ""},
    {"gpu_host_spans", ""},
    {"gpu_span_flops", "flop"},
    {"heap_change", "B"},
    {"passing_memory", "B"},
    {"peak_rise", "B"},
    {"resident_change", "B"},
    {"messages", ""},
    {"message_bytes", "B"},
    {"flop_rate", "flop/s"},
    {"objects", ""},
    {"peak_memory", "B"},
    {"overhead", "s", OverThreads::busiest},
    {"timeline_wait", "s", OverThreads::busiest},
    {"timeline_dropped", ""},
    {"annotated", ""},
}};

}  // namespace

std::vector<Metric> standard_metrics() {
  std::vector<Metric> metrics;
  metrics.reserve(metric::first_counter);
  for (const Standard& each : standard) metrics.push_back({each.name, each.unit});
  for (const char* kind : {"dof", "error"}) {
    for (MetricId slot = 0; slot < annotation_slots; ++slot)
      metrics.push_back({kind + std::to_string(slot), ""});
  }
  return metrics;
}

OverThreads over_threads(MetricId id) {
  return id < standard.size() ? standard[id].over_threads : OverThreads::sum;
}

void ticks_to_seconds(Values& values, double seconds_per_tick) {
  for (const MetricId id :
       {metric::time, metric::thread_time, metric::mpi_time, metric::sync_time}) {
    values.set(id, values[id] * seconds_per_tick);
  }
}

Values with_run_metrics(Values total) {
  total.set(metric::messages, messages_in(total));
  total.set(metric::message_bytes, message_bytes_in(total));
  if (const double time = total[metric::time]; time > 0) {
    total.set(metric::flop_rate, total[metric::flops] / time);
  }
  return total;
}

void Values::set(MetricId id, double value) {
  if (id >= size()) {
    if (value == 0) return;
    if (id <= metric::flops) numbers.reserve(metric::flops + 1);  // nearly every row has these
    numbers.resize(std::size_t{id} + 1);
  }
  numbers[id] = value;
}

bool Values::operator==(const Values& other) const {
  for (MetricId id = 0; id < std::max(size(), other.size()); ++id) {
    if (!same((*this)[id], other[id])) return false;
  }
  return true;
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
