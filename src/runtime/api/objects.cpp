// The entry points for objects, and for the barriers that they bring.
#include <flopwatch/flopwatch.h>

#include <atomic>

#include "ports/gate.hpp"
#include "runtime/request.hpp"

using namespace flopwatch::impl;

namespace {

Status tell_of(const char* call, const Object* object, bool created) {
  return this_thread::record_if(gate::calls, [=](Recorder& recorder) {
    Logger& logger = recorder.logger();
    const Names& classes = logger.registry().classes;
    const ClassId group = object != nullptr ? object->group : no_id;
    if (object == nullptr || !classes.contains(group))
      return logger.misuses().report_bad_handle(call, classes, group);
    return recorder.tell_of_object(*object, created);
  });
}

Status announce(const char* call, Object* object) {
  static constinit std::atomic<std::int64_t> last_id{0};
  if (object != nullptr) object->id = ++last_id;
  return tell_of(call, object, true);
}

// As an option, the choice is remembered until the summary starts.
Status set_list(const char* call, const std::string& option, void (JournalKeeper::*list)(bool),
                int on) {
  return Request::perform(call, [&](const Request& request) {
    Runtime::instance().set_options(option + (on != 0 ? " 1" : " 0"));
    if (request.log().handlers().any_has_run()) (*request.log().start_journal().*list)(on != 0);
  });
}

Status describe(const char* call, const Object* object, std::string ObjectRecord::*field,
                const char* text) {
  if ((gate::get() & gate::calls) == 0) return FLOPWATCH_OK;
  return Request::perform(call, [&](const Request& request) {
    const auto keeper = request.log().handlers().standard<JournalKeeper>();
    if (keeper) keeper->describe(*request.not_null(object), field, request.not_null(text));
  });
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
  if (name != nullptr && *name != 0) describe(__func__, object, &ObjectRecord::name, name);
  return tell_of(__func__, object, false);
}

flopwatch_status flopwatch_object_set_state(const flopwatch_object* object, const char* text) {
  return describe(__func__, object, &ObjectRecord::state, text);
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

flopwatch_status flopwatch_list_actions(int on) {
  return set_list(__func__, "-log_include_actions", &JournalKeeper::list_actions, on);
}

flopwatch_status flopwatch_list_objects(int on) {
  return set_list(__func__, "-log_include_objects", &JournalKeeper::list_objects, on);
}

int64_t flopwatch_listed_objects() {
  return Request::ask(__func__, std::int64_t{0}, [](const Request& request) {
    const auto keeper = request.log().handlers().standard<JournalKeeper>();
    return keeper ? keeper->listed_objects() : 0;
  });
}
