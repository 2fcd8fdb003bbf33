// The entry points that make and run handlers.
#include <flopwatch/flopwatch.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>

#include "handlers/callbacks.hpp"
#include "handlers/summary.hpp"
#include "handlers/tree.hpp"
#include "profile/printable.hpp"
#include "runtime/exit_hooks.hpp"
#include "runtime/request.hpp"

using namespace flopwatch::impl;

namespace {

Feature* feature_with_handler(std::string_view type) {
  const auto found = std::ranges::find_if(
      features(), [=](const Feature* feature) { return feature->has_handler_type(type); });
  return found != features().end() ? *found : nullptr;
}

bool is_built_in(std::string_view type) {
  return type == Summary::type || type == Tree::type || feature_with_handler(type) != nullptr;
}

template <class Change>
Status change_handler(const char* call, HandlerId id, Change change) {
  return Request::serve(call, [&](const Request& request) {
    request.not_in_a_callback();
    request.handler(id);
    return change(request.session());
  });
}

Status send_to(const Request& request, const std::shared_ptr<Handler>& only,
               flopwatch_happening what, std::int32_t id, const Objects& objects) {
  Recorder& recorder = *this_thread::bound_recorder();
  const auto first = [&]() -> const Object& { return *request.not_null(objects[0]); };
  switch (what) {
    case FLOPWATCH_BEGIN:
      return recorder.send_begin(id, objects, only);
    case FLOPWATCH_END:
      return recorder.send_end(id, objects, only);
    case FLOPWATCH_SYNC:
      return recorder.sync(id, first(), only);
    case FLOPWATCH_PUSH:
    case FLOPWATCH_POP:
      recorder.send_stage(request.stage(id), what == FLOPWATCH_PUSH, only);
      return FLOPWATCH_OK;
    case FLOPWATCH_OBJECT_CREATE:
    case FLOPWATCH_OBJECT_DESTROY:
      request.group(first().group);
      return recorder.tell_of_object(first(), what == FLOPWATCH_OBJECT_CREATE, only);
  }
  request.refuse(FLOPWATCH_BAD_ARGUMENT, "was given an unknown happening");
}

}  // namespace

flopwatch_handler flopwatch_handler_create(const flopwatch_callbacks* callbacks, void* state) {
  return Request::ask(__func__, no_id, [&](const Request& request) {
    if (request.not_null(callbacks)->size < sizeof callbacks->size) {
      request.refuse(FLOPWATCH_BAD_ARGUMENT,
                     "was given a table without its size (start from FLOPWATCH_CALLBACKS_INIT)");
    }
    flopwatch_callbacks table{};
    std::memcpy(&table, callbacks, std::min(callbacks->size, sizeof table));
    end_callbacks_at_exit();
    return request.session().handlers().add(
        std::make_shared<Callbacks>(request.logger(), table, state), "callbacks");
  });
}

flopwatch_handler flopwatch_handler_create_by_type(const char* type) {
  return Request::ask(__func__, no_id, [&](const Request& request) {
    const std::string name = request.not_null(type);
    HandlerTable& handlers = request.session().handlers();
    if (name == Summary::type)
      return handlers.add(std::make_shared<Summary>(request.logger()), name);
    if (name == Tree::type) return handlers.add(std::make_shared<Tree>(request.logger()), name);

    Runtime& runtime = Runtime::instance();
    if (Feature* const feature = feature_with_handler(name)) {
      auto handler = feature->make_handler(name, request.session(), runtime.membership());
      return handler ? handlers.add(std::move(handler), name) : no_id;
    }
    const auto make = runtime.handler_type(name);
    if (!make) request.refuse(FLOPWATCH_BAD_ARGUMENT, "knows no type " + quote(name));
    const HandlerId id = make();
    request.handler(id);
    handlers.set_type(id, name);
    return id;
  });
}

flopwatch_status flopwatch_handler_register_type(const char* type, flopwatch_handler_factory make,
                                                 void* context) {
  if (type != nullptr && make != nullptr && !guarded(true, [=] { return is_built_in(type); })) {
    return guarded(
        [&] { Runtime::instance().set_handler_type(type, [=] { return make(context); }); });
  }
  return Request::perform(__func__, [](const Request& request) {
    request.refuse(FLOPWATCH_BAD_ARGUMENT, "was given NULL, or the name of a built-in type");
  });
}

flopwatch_handler flopwatch_callbacks_start(flopwatch_callback begin, flopwatch_callback end,
                                            flopwatch_callback object_create,
                                            flopwatch_callback object_destroy, void* state) {
  flopwatch_callbacks table = FLOPWATCH_CALLBACKS_INIT;
  table.begin = begin;
  table.end = end;
  table.object_create = object_create;
  table.object_destroy = object_destroy;
  const HandlerId id = flopwatch_handler_create(&table, state);
  return id != no_id && flopwatch_handler_start(id) == FLOPWATCH_OK ? id : no_id;
}

flopwatch_status flopwatch_handler_start(flopwatch_handler handler) {
  return change_handler(__func__, handler, [&](Session& session) {
    session.note_started_by_program();
    return session.handlers().start(handler);
  });
}

flopwatch_status flopwatch_handler_stop(flopwatch_handler handler) {
  return change_handler(__func__, handler, [&](Session& session) {
    session.handlers().stop(handler);
    return FLOPWATCH_OK;
  });
}

flopwatch_status flopwatch_handler_destroy(flopwatch_handler handler) {
  return change_handler(__func__, handler, [&](Session& session) {
    session.handlers().destroy(handler);
    return FLOPWATCH_OK;
  });
}

flopwatch_handler flopwatch_handler_find(const char* type) {
  return Request::ask(__func__, no_id, [&](const Request& request) {
    return request.session().handlers().first_running(type);
  });
}

flopwatch_status flopwatch_handler_send(flopwatch_handler handler, flopwatch_happening what,
                                        int32_t id, const flopwatch_object* const* objects) {
  return Request::serve(__func__, [&](const Request& request) {
    const Recorder* bound = request.recorder();
    if (bound == nullptr) return FLOPWATCH_NOT_RECORDING;
    Objects attached{};
    if (objects != nullptr) std::copy_n(objects, attached.size(), attached.begin());
    return send_to(request, request.handler(handler), what, id, attached);
  });
}

flopwatch_status flopwatch_internal_callback_threw() {
  return Request::serve(__func__, [](const Request& request) {
    return Callbacks::report_exception(request.logger());
  });
}
