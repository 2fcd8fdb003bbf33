// flopwatch as a PerfStubs tool: the queries. A result is whole, or else all zeros.
#include <perfstubs_api/tool.h>

#include <algorithm>
#include <functional>
#include <string_view>
#include <vector>

#include "adapters/perfstubs/catalogue.hpp"

using namespace flopwatch::impl;
using namespace flopwatch::impl::perfstubs;

namespace {

char* copy_of(std::string_view text) {
  char* const copy = new char[text.size() + 1]{};
  text.copy(copy, text.size());
  return copy;
}

// Lists of strings end in null, so that a half-made one can be freed.
template <class Items, class NameOf>
void make_strings(char**& strings, const Items& items, NameOf name_of) {
  char** next = strings = new char* [items.size() + 1] {};
  for (const auto& item : items) *next++ = copy_of(name_of(item));
}

void free_strings(char** strings) {
  for (char** each = strings; each != nullptr && *each != nullptr; ++each) delete[] * each;
  delete[] strings;
}

template <class Items>
Items copy_under_lock(Items Catalogue::*items) {
  const std::lock_guard lock{catalogue().mutex};
  return catalogue().*items;
}

// Makes all rows as long as the longest, and returns that length.
template <class Figure>
unsigned even_out(std::vector<std::vector<Figure>>& by_thread) {
  std::size_t threads = 1;
  for (const auto& row : by_thread) threads = std::max(threads, row.size());
  for (auto& row : by_thread) row.resize(threads);
  return static_cast<unsigned>(threads);
}

template <class Data, class Fill>
void answer(Data* result, void (*release)(Data*), Fill fill) {
  if (result == nullptr) return;
  *result = {};
  bool whole = false;
  with_host([&](const ToolHost& host) {
    if (flopwatch_is_recording() == 0) return;
    fill(host, *result);
    whole = true;
  });
  if (!whole) release(result);
}

void fill_timers(const ToolHost& host, ps_tool_timer_data_t& data) {
  const auto timers = copy_under_lock(&Catalogue::timers);
  std::vector<std::vector<EventTotal>> totals(timers.size());
  std::transform(timers.begin(), timers.end(), totals.begin(), host.read_event);
  const std::vector<std::string_view> metrics{"Calls", "Inclusive time (s)"};

  data.num_timers = static_cast<unsigned>(timers.size());
  data.num_threads = even_out(totals);
  data.num_metrics = static_cast<unsigned>(metrics.size());
  make_strings(data.timer_names, timers, flopwatch_event_name);
  make_strings(data.metric_names, metrics, [](std::string_view name) { return name; });
  double* next = data.values = new double[timers.size() * data.num_threads * metrics.size()];
  for (const auto& timer : totals) {
    for (const EventTotal& thread : timer) {
      *next++ = thread.calls;
      *next++ = thread.seconds;
    }
  }
}

void fill_counters(const ToolHost& host, ps_tool_counter_data_t& data) {
  const auto counters = copy_under_lock(&Catalogue::counters);
  std::vector<std::vector<Samples>> samples(counters.size());
  std::transform(counters.begin(), counters.end(), samples.begin(),
                 [&](const auto& counter) { return host.read_gauge(counter.first); });

  data.num_counters = static_cast<unsigned>(counters.size());
  data.num_threads = even_out(samples);
  make_strings(data.counter_names, counters, [](const auto& counter) { return counter.second; });
  const auto make_column = [&](double*& column, auto figure) {
    double* next = column = new double[counters.size() * data.num_threads];
    for (const auto& counter : samples) {
      for (const Samples& thread : counter) *next++ = std::invoke(figure, thread);
    }
  };
  make_column(data.num_samples, &Samples::count);
  make_column(data.value_total, &Samples::sum);
  make_column(data.value_min, &Samples::min);
  make_column(data.value_max, &Samples::max);
  make_column(data.value_sumsqr,
              [](const Samples& each) { return each.squared_deviations + each.sum * each.mean(); });
}

void fill_metadata(const ToolHost& host, ps_tool_metadata_t& data) {
  const std::vector<Metadata> entries = host.read_metadata();
  data.num_values = static_cast<unsigned>(entries.size());
  make_strings(data.names, entries, [](const Metadata& entry) { return entry.key; });
  make_strings(data.values, entries, [](const Metadata& entry) { return entry.value; });
}

}  // namespace

void ps_tool_get_timer_data(ps_tool_timer_data_t* data) {
  answer(data, ps_tool_free_timer_data, fill_timers);
}
void ps_tool_get_counter_data(ps_tool_counter_data_t* data) {
  answer(data, ps_tool_free_counter_data, fill_counters);
}
void ps_tool_get_metadata(ps_tool_metadata_t* data) {
  answer(data, ps_tool_free_metadata, fill_metadata);
}

void ps_tool_free_timer_data(ps_tool_timer_data_t* data) {
  if (data == nullptr) return;
  free_strings(data->timer_names);
  free_strings(data->metric_names);
  delete[] data->values;
  *data = {};
}

void ps_tool_free_counter_data(ps_tool_counter_data_t* data) {
  if (data == nullptr) return;
  free_strings(data->counter_names);
  for (const double* column :
       {data->num_samples, data->value_total, data->value_min, data->value_max, data->value_sumsqr})
    delete[] column;
  *data = {};
}

void ps_tool_free_metadata(ps_tool_metadata_t* data) {
  if (data == nullptr) return;
  free_strings(data->names);
  free_strings(data->values);
  *data = {};
}
