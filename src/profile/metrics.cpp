#include "profile/metrics.hpp"

#include <cmath>

namespace flopwatch::impl {
namespace {

enum class RecordedIn : std::uint8_t { units, ticks, optional_units, optional_ticks };

struct Descriptor {
  const char* name;
  const char* unit;
  OverThreads over_threads;
  RecordedIn recorded_in;
};

constexpr std::array descriptors{
#define METRIC(name, unit, over_threads, recorded_in) \
  Descriptor{#name, unit, OverThreads::over_threads, RecordedIn::recorded_in},
#include "profile/metrics.def"
#undef METRIC
};

constexpr bool is_in_ticks(const Descriptor& each) {
  return each.recorded_in == RecordedIn::ticks || each.recorded_in == RecordedIn::optional_ticks;
}

constexpr auto metrics_in_ticks = [] {
  constexpr auto count = std::count_if(descriptors.begin(), descriptors.end(), is_in_ticks);
  std::array<MetricId, std::size_t{count}> ids{};
  for (MetricId id = 0, found = 0; id < descriptors.size(); ++id) {
    if (is_in_ticks(descriptors[id])) ids[found++] = id;
  }
  return ids;
}();

}  // namespace

std::vector<Metric> standard_metrics() {
  std::vector<Metric> metrics;
  metrics.reserve(metric::first_counter);
  for (const Descriptor& each : descriptors)
    metrics.push_back({each.name, each.unit, each.recorded_in < RecordedIn::optional_units});
  for (const char* kind : {"dof", "error"}) {
    for (MetricId slot = 0; slot < annotation_slots; ++slot)
      metrics.push_back({kind + std::to_string(slot), ""});
  }
  return metrics;
}

OverThreads over_threads(MetricId id) {
  return id < descriptors.size() ? descriptors[id].over_threads : OverThreads::sum;
}

bool is_recorded_in_ticks(MetricId id) {
  return id < descriptors.size() && is_in_ticks(descriptors[id]);
}

double rounded_to_nanoseconds(double seconds) {
  constexpr double longest = 1e6;  // beyond which a double is hardly finer
  return std::isless(std::abs(seconds), longest) ? std::round(seconds * 1e9) / 1e9 : seconds;
}

void ticks_to_seconds(Values& values, double seconds_per_tick) {
  for (const MetricId id : metrics_in_ticks) {
    if (values[id] != 0) values.set(id, rounded_to_nanoseconds(values[id] * seconds_per_tick));
  }
  if (const double squared = values[metric::time_error]; squared != 0)
    values.set(metric::time_error, rounded_to_nanoseconds(std::sqrt(squared) * seconds_per_tick));
}

Values with_run_metrics(Values total) {
  total.set(metric::messages, messages_in(total));
  total.set(metric::message_bytes, message_bytes_in(total));
  if (const double time = total[metric::time]; time > 0) {
    total.set(metric::flop_rate, total[metric::flops] / time);
  }
  return total;
}

void Values::set_sparse(MetricId id, double value) {
  const auto place = lower_bound_of(sparse_, id);
  const bool is_there = place != sparse_.end() && place->id == id;
  if (value == 0) {
    if (is_there) sparse_.erase(place);
  } else if (is_there) {
    place->value = value;
  } else {
    sparse_.insert(place, {id, value});
  }
}

void Values::add(const Values& other) {
  for (MetricId id = 0; id < fixed_slots; ++id) fixed_[id] += other.fixed_[id];
  if (sparse_.empty()) {
    sparse_ = other.sparse_;
    return;
  }
  // Mostly both have the same metrics, and no sum cancels.
  std::size_t done = 0;
  for (; done < std::min(sparse_.size(), other.sparse_.size()); ++done) {
    const double sum = sparse_[done].value + other.sparse_[done].value;
    if (sparse_[done].id != other.sparse_[done].id || sum == 0) break;
    sparse_[done].value = sum;
  }
  for (; done < other.sparse_.size(); ++done)
    add(other.sparse_[done].id, other.sparse_[done].value);
}

void Values::add_thread(const Values& other) {
  if (sparse_.empty()) sparse_.reserve(other.sparse_.size());
  other.for_each([this](MetricId id, double value) {
    const double own = (*this)[id];
    set(id, over_threads(id) == OverThreads::sum ? own + value : std::max(own, value));
  });
}

bool Values::operator==(const Values& other) const {
  return std::equal(fixed_.begin(), fixed_.end(), other.fixed_.begin(), same) &&
         sparse_ == other.sparse_;
}

}  // namespace flopwatch::impl
