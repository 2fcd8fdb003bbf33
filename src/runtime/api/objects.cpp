// The entry points for objects, and for the barriers that they bring.
#include <flopwatch/flopwatch.h>

#include <atomic>

#include "ports/gate.hpp"
#include "record/logger.hpp"
#include "runtime/this_thread.hpp"

using namespace flopwatch::impl;

namespace {

Status tell_of(const char* call, const Object* object, bool created, const char* name = nullptr) {
  return this_thread::record_if(gate::calls, [=](Recorder& recorder) {
    Logger& logger = recorder.logger();
    const Names& classes = logger.registry().classes;
    const ClassId group = object != nullptr ? object->group : no_id;
    if (object == nullptr || !classes.contains(group))
      return logger.misuses().report_bad_handle(call, classes, group);
    if (name != nullptr && *name != 0) recorder.name_object(*object, name);
    return recorder.tell_of_object(*object, created);
  });
}

Status announce(const char* call, Object* object) {
  static constinit std::atomic<std::int64_t> last_id{0};
  if (object != nullptr) object->id = ++last_id;
  return tell_of(call, object, true);
}

}  // namespace

flopwatch_status flopwatch_object_create(flopwatch_object* object, flopwatch_class group) {
  if (object != nullptr) *object = {0, group, nullptr, 0, nullptr, {}};
  return announce(__func__, object);
}

flopwatch_status flopwatch_object_announce(flopwatch_object* object) {
  return announce(__func__, object);
}

flopwatch_status flopwatch_object_destroy(const flopwatch_object* object, const char* name) {
  return tell_of(__func__, object, false, name);
}

flopwatch_status flopwatch_event_begin_with(flopwatch_event event, const flopwatch_object* first,
                                            const flopwatch_object* second,
                                            const flopwatch_object* third,
                                            const flopwatch_object* fourth) {
  return this_thread::record_if(gate::calls, [=](Recorder& recorder) {
    return recorder.begin(event, {first, second, third, fourth});
  });
}

flopwatch_status flopwatch_event_end_with(flopwatch_event event, const flopwatch_object* first,
                                          const flopwatch_object* second,
                                          const flopwatch_object* third,
                                          const flopwatch_object* fourth) {
  return this_thread::record_if(gate::calls, [=](Recorder& recorder) {
    return recorder.end(event, {first, second, third, fourth});
  });
}

flopwatch_status flopwatch_event_sync(flopwatch_event event, flopwatch_barrier barrier,
                                      intptr_t context) {
  return this_thread::record_if(gate::calls, [=](Recorder& recorder) {
    return recorder.sync(event, {0, no_id, barrier, context, nullptr, {}});
  });
}
