// The entry points that write reports in mid-run.
#include <flopwatch/flopwatch.h>

#include <cmath>

#include "handlers/callbacks.hpp"
#include "runtime/request.hpp"

using namespace flopwatch::impl;

namespace {

auto views_in(const char* spec) {
  return [spec](Problems& problems) {
    return parse_views({"the view", spec != nullptr ? spec : "", std::string{source::code}},
                       problems);
  };
}

auto view_for_writer(const char* format, flopwatch_writer write, void* context) {
  return [=](Problems& problems) {
    const std::string spec = std::string{"::"} + (format != nullptr ? format : "");
    Views views = views_in(spec.c_str())(problems);
    for (View& view : views) {
      view.writer = write;
      view.writer_context = context;
    }
    return views;
  };
}

}  // namespace

flopwatch_status flopwatch_view(const char* spec) {
  return guarded([&] { return Runtime::instance().view(views_in(spec), true); });
}

flopwatch_status flopwatch_view_rank(const char* spec) {
  return guarded([&] { return Runtime::instance().view(views_in(spec), false); });
}

flopwatch_status flopwatch_view_to(const char* format, int whole_job, flopwatch_writer write,
                                   void* context) {
  return Request::serve(__func__, [&](const Request& request) {
    return Runtime::instance().view(view_for_writer(format, request.not_null(write), context),
                                    whole_job != 0);
  });
}

flopwatch_status flopwatch_view_from_options() {
  return Request::serve(__func__, [](const Request& request) {
    return Runtime::instance().view([&](Problems&) { return request.session().views(); }, true);
  });
}

flopwatch_status flopwatch_handler_view(flopwatch_handler handler, const char* spec) {
  return Request::serve(__func__, [&](const Request& request) {
    const auto only = request.handler(handler);
    const auto users = std::dynamic_pointer_cast<Callbacks>(only);
    if (!users) return Runtime::instance().view(views_in(spec), true, only);
    Recorder* seated = request.recorder();
    if (seated == nullptr) return FLOPWATCH_NOT_RECORDING;
    users->view(*seated, spec);
    return FLOPWATCH_OK;
  });
}

flopwatch_status flopwatch_handler_view_to(flopwatch_handler handler, const char* format,
                                           int whole_job, flopwatch_writer write, void* context) {
  return Request::serve(__func__, [&](const Request& request) {
    return Runtime::instance().view(view_for_writer(format, request.not_null(write), context),
                                    whole_job != 0, request.handler(handler));
  });
}

flopwatch_status flopwatch_set_threshold(double percent) {
  return Request::perform(__func__, [&](const Request& request) {
    if (!std::isfinite(percent) || percent < 0)
      request.refuse(FLOPWATCH_BAD_ARGUMENT, "was given a negative or non-finite percentage");
    request.session().threshold() = percent;
  });
}

double flopwatch_threshold() {
  return Request::ask(__func__, default_threshold,
                      [](const Request& request) { return request.session().threshold().load(); });
}
