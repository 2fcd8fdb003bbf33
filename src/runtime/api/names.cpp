// The entry points for names. They work whether or not a log is running.
#include <flopwatch/flopwatch.h>

#include "runtime/boundary.hpp"
#include "runtime/names.hpp"
#include "runtime/runtime.hpp"
#include "system/handle_cache.hpp"

namespace {

using namespace flopwatch::impl;
using Kind = Names Registry::*;

std::int32_t find(Kind kind, const char* name) {
  return guarded(no_id, [&] {
    return name != nullptr ? (Runtime::instance().registry().*kind).find(name) : no_id;
  });
}

const char* name_of(Kind kind, std::int32_t id) {
  return guarded<const char*>(nullptr, [&] {
    const Names& names = Runtime::instance().registry().*kind;
    return names.contains(id) ? names[id].name.c_str() : nullptr;
  });
}

}  // namespace

flopwatch_event flopwatch_event_register(const char* name) {
  // Some programs name an event at every call, from many threads.
  static constinit HandleCache cache;
  if (name == nullptr) return enrol(&Registry::events, name);
  if (void* const known = cache.find(name)) return id_of(known);
  const HostGuard guard;  // makes the two below cheap
  const flopwatch_event event = enrol(&Registry::events, name);
  if (event != no_id) guarded([&] { cache.add(name, handle_of(event)); });
  return event;
}
flopwatch_event flopwatch_event_register_in(const char* name, flopwatch_class group) {
  return enrol(&Registry::events, name, group);
}
flopwatch_event flopwatch_event_find(const char* name) { return find(&Registry::events, name); }
const char* flopwatch_event_name(flopwatch_event event) {
  return name_of(&Registry::events, event);
}

flopwatch_stage flopwatch_stage_register(const char* name) {
  return enrol(&Registry::stages, name);
}
flopwatch_stage flopwatch_stage_find(const char* name) { return find(&Registry::stages, name); }
const char* flopwatch_stage_name(flopwatch_stage stage) {
  return name_of(&Registry::stages, stage);
}

flopwatch_class flopwatch_class_register(const char* name) {
  return enrol(&Registry::classes, name);
}
flopwatch_class flopwatch_class_find(const char* name) { return find(&Registry::classes, name); }
const char* flopwatch_class_name(flopwatch_class group) {
  return name_of(&Registry::classes, group);
}

flopwatch_counter flopwatch_counter_register(const char* name, const char* unit) {
  return enrol(&Registry::counters, name, no_id, unit);
}
flopwatch_counter flopwatch_counter_find(const char* name) {
  return find(&Registry::counters, name);
}
const char* flopwatch_counter_name(flopwatch_counter counter) {
  return name_of(&Registry::counters, counter);
}

int32_t flopwatch_event_count() {
  return guarded(0, [] { return Runtime::instance().registry().events.size(); });
}
int32_t flopwatch_stage_count() {
  return guarded(0, [] { return Runtime::instance().registry().stages.size(); });
}
int32_t flopwatch_class_count() {
  return guarded(0, [] { return Runtime::instance().registry().classes.size(); });
}

flopwatch_class flopwatch_event_class(flopwatch_event event) {
  return guarded(no_id, [&] {
    const Names& events = Runtime::instance().registry().events;
    return events.contains(event) ? events[event].group : no_id;
  });
}
