// The entry points that switch events, classes and stages.
#include <flopwatch/flopwatch.h>

#include "runtime/request.hpp"

namespace {

using flopwatch::impl::Request;

template <class Change>
flopwatch_status change(const char* call, Change make_change) {
  return Request::serve(call, [&](const Request& request) {
    make_change(request);
    return FLOPWATCH_OK;
  });
}

template <class Question>
int ask(const char* call, Question question) {
  bool answer = false;
  change(call, [&](const Request& request) { answer = question(request); });
  return answer ? 1 : 0;
}

}  // namespace

flopwatch_status flopwatch_event_set_active(flopwatch_event event, flopwatch_stage stage,
                                            int active) {
  return change(__func__, [&](const Request& request) {
    request.logger().sites().switch_event(request.event(event), request.stage_or_all(stage),
                                          active != 0);
  });
}

flopwatch_status flopwatch_class_set_active(flopwatch_class group, flopwatch_stage stage,
                                            int active) {
  return change(__func__, [&](const Request& request) {
    request.logger().sites().switch_class(request.group(group), request.stage_or_all(stage),
                                          active != 0);
  });
}

flopwatch_status flopwatch_stage_set_active(flopwatch_stage stage, int active) {
  return change(__func__, [&](const Request& request) {
    request.logger().switch_stage(request.stage(stage), active != 0);
  });
}

flopwatch_status flopwatch_stage_set_visible(flopwatch_stage stage, int visible) {
  return change(__func__, [&](const Request& request) {
    request.logger().show_stage(request.stage(stage), visible != 0);
  });
}

int flopwatch_event_is_active(flopwatch_event event, flopwatch_stage stage) {
  return ask(__func__, [&](const Request& request) {
    return request.logger().sites().is_on(request.event(event), request.stage(stage));
  });
}

int flopwatch_stage_is_active(flopwatch_stage stage) {
  return ask(__func__, [&](const Request& request) {
    return request.logger().settings()->active[request.stage(stage)];
  });
}

int flopwatch_stage_is_visible(flopwatch_stage stage) {
  return ask(__func__, [&](const Request& request) {
    return request.logger().settings()->visible[request.stage(stage)];
  });
}
