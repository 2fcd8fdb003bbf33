// flopwatch as a PerfStubs tool: the calls that record.
#include <perfstubs_api/tool.h>

#include <atomic>

#include "adapters/perfstubs/catalogue.hpp"
#include "system/handle_cache.hpp"

using namespace flopwatch::impl;
using namespace flopwatch::impl::perfstubs;

namespace {

constinit std::atomic<bool> paused{false};

std::int32_t new_timer(const ToolHost& /*host*/, const char* name) {
  const flopwatch_event event = flopwatch_event_register(name);
  const std::lock_guard lock{catalogue().mutex};
  if (event != FLOPWATCH_INVALID) catalogue().timers.insert(event);
  return event;
}

std::int32_t new_counter(const ToolHost& host, const char* name) {
  const std::int32_t gauge = host.register_gauge(name);
  const std::lock_guard lock{catalogue().mutex};
  if (gauge != FLOPWATCH_INVALID) catalogue().counters.try_emplace(gauge, name);
  return gauge;
}

template <std::int32_t (*create)(const ToolHost&, const char*)>
void* cached(const char* name) {
  static constinit HandleCache cache;
  void* handle = nullptr;
  with_host([&](const ToolHost& host) {
    const auto make = [&] { return handle_of(create(host, name)); };
    handle = name != nullptr ? cache.handle_of(name, make) : make();
  });
  return handle;
}

bool is_timer(flopwatch_event event) {
  const std::lock_guard lock{catalogue().mutex};
  return catalogue().timers.contains(event);
}

// The first iterations get a stage each. A table for every step of a long run would help nobody.
flopwatch_stage stage_of_phase(const char* prefix, int index, bool may_get_its_own) {
  constexpr std::size_t most_of_their_own = 100;
  const std::string stem = prefix != nullptr ? prefix : "";
  std::unique_lock lock{catalogue().mutex};
  std::set<int>& own = catalogue().phases_of_their_own[stem];
  if (may_get_its_own && own.size() < most_of_their_own) own.insert(index);
  const std::string name =
      stem + '[' + (own.contains(index) ? std::to_string(index) : "others") + ']';
  lock.unlock();
  return flopwatch_stage_register(name.c_str());
}

}  // namespace

void ps_tool_initialize() {
  with_host([](const ToolHost& host) { host.start_as_perfstubs_tool(); });
}

// Other clients may go on, so the report waits for MPI_Finalize or the exit.
void ps_tool_finalize() {}

// A thread takes its place with its first call.
void ps_tool_register_thread() {}

void ps_tool_dump_data() {
  with_host([](const ToolHost& host) { host.write_own_reports(); });
}

void ps_tool_pause_measurement() {
  if (!paused.exchange(true)) flopwatch_pause();
}

void ps_tool_resume_measurement() {
  if (paused.exchange(false)) flopwatch_resume();
}

void* ps_tool_timer_create(const char* name) { return cached<new_timer>(name); }

void ps_tool_timer_start(void* timer) {
  if (paused.load(std::memory_order_relaxed)) [[unlikely]] {
    return with_host([timer](const ToolHost& host) { host.begin_unrecorded(id_of(timer)); });
  }
  (flopwatch_event_begin)(id_of(timer));
}

void ps_tool_timer_stop(void* timer) { (flopwatch_event_end)(id_of(timer)); }

void ps_tool_start_string(const char* name) { ps_tool_timer_start(ps_tool_timer_create(name)); }
void ps_tool_stop_string(const char* name) { ps_tool_timer_stop(ps_tool_timer_create(name)); }

// The program's own flopwatch events may be open among the timers.
void ps_tool_stop_current() {
  with_host([](const ToolHost& host) {
    for (std::uint32_t index = 0;; ++index) {
      const flopwatch_event event = host.open_event(index);
      if (event == FLOPWATCH_INVALID) break;
      if (is_timer(event)) return void(flopwatch_event_end(event));
    }
    host.report_misuse(
        "a PerfStubs client stopped the current timer with none running; the stop was ignored");
  });
}

void ps_tool_dynamic_phase_start(const char* prefix, int index) {
  with_host([=](const ToolHost& /*host*/) {
    const flopwatch_stage stage = stage_of_phase(prefix, index, !paused);
    if (stage != FLOPWATCH_INVALID) flopwatch_stage_push(stage);
  });
}

void ps_tool_dynamic_phase_stop(const char* prefix, int index) {
  with_host([=](const ToolHost& /*host*/) {
    const flopwatch_stage stage = stage_of_phase(prefix, index, false);
    if (stage != FLOPWATCH_INVALID) flopwatch_stage_leave(stage);
  });
}

void* ps_tool_create_counter(const char* name) { return cached<new_counter>(name); }

void ps_tool_sample_counter(void* counter, double value) {
  if (paused.load(std::memory_order_relaxed)) return;
  with_host([=](const ToolHost& host) { host.sample(id_of(counter), value); });
}

void ps_tool_set_parameter(const char* name, int64_t value) {
  with_host([=](const ToolHost& host) {
    const std::string title = std::string{name != nullptr ? name : ""} + " (parameter)";
    ps_tool_sample_counter(handle_of(host.register_gauge(title.c_str())),
                           static_cast<double>(value));
  });
}

void ps_tool_set_metadata(const char* name, const char* value) {
  flopwatch_set_metadata(name, value);
}
