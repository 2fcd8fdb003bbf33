// The entry points that switch events, classes and stages.
#include <flopwatch/flopwatch.h>

#include "profile/printable.hpp"
#include "runtime/request.hpp"

using namespace flopwatch::impl;

flopwatch_status flopwatch_event_set_active(flopwatch_event event, flopwatch_stage stage,
                                            int active) {
  return Request::perform(__func__, [&](const Request& request) {
    request.logger().sites().switch_event(request.event(event), request.stage_or_all(stage),
                                          active != 0);
  });
}

flopwatch_status flopwatch_class_set_active(flopwatch_class group, flopwatch_stage stage,
                                            int active) {
  return Request::perform(__func__, [&](const Request& request) {
    request.logger().sites().switch_class(request.group(group), request.stage_or_all(stage),
                                          active != 0);
  });
}

flopwatch_status flopwatch_stage_set_active(flopwatch_stage stage, int active) {
  return Request::perform(__func__, [&](const Request& request) {
    request.logger().switch_stage(request.stage(stage), active != 0);
  });
}

flopwatch_status flopwatch_stage_set_visible(flopwatch_stage stage, int visible) {
  return Request::perform(__func__, [&](const Request& request) {
    request.logger().show_stage(request.stage(stage), visible != 0);
  });
}

int flopwatch_event_is_active(flopwatch_event event, flopwatch_stage stage) {
  return Request::ask(__func__, 0, [&](const Request& request) {
    return request.logger().sites().is_on(request.event(event), request.stage(stage));
  });
}

int flopwatch_stage_is_active(flopwatch_stage stage) {
  return Request::ask(__func__, 0, [&](const Request& request) {
    return request.logger().settings()->active[request.stage(stage)];
  });
}

int flopwatch_stage_is_visible(flopwatch_stage stage) {
  return Request::ask(__func__, 0, [&](const Request& request) {
    return request.logger().settings()->visible[request.stage(stage)];
  });
}

flopwatch_status flopwatch_event_mute(flopwatch_event event, flopwatch_stage stage) {
  return Request::perform(__func__, [&](const Request& request) {
    request.logger().sites().mute(request.event(event), request.stage(stage), true);
  });
}

flopwatch_status flopwatch_event_unmute(flopwatch_event event, flopwatch_stage stage) {
  return Request::perform(__func__, [&](const Request& request) {
    if (request.logger().sites().mute(request.event(event), request.stage(stage), false)) return;
    request.refuse(FLOPWATCH_UNMATCHED, "found event " + quote(flopwatch_event_name(event)) +
                                            " not muted in that stage");
  });
}

flopwatch_status flopwatch_pause() {
  return Request::serve(__func__,
                        [](const Request& request) { return request.logger().pause(true); });
}

flopwatch_status flopwatch_resume() {
  return Request::serve(__func__,
                        [](const Request& request) { return request.logger().pause(false); });
}

flopwatch_status flopwatch_event_set_collective(flopwatch_event event, int collective) {
  return Request::perform(__func__, [&](const Request& request) {
    request.logger().sites().set_collective(request.event(event), collective != 0);
  });
}

int flopwatch_event_is_collective(flopwatch_event event) {
  return Request::ask(__func__, 0, [&](const Request& request) {
    return request.logger().sites().is_collective(request.event(event));
  });
}
