// The entry points that start and finish the log.
#include <flopwatch/flopwatch.h>

#include "ports/gate.hpp"
#include "runtime/request.hpp"

using namespace flopwatch::impl;

flopwatch_status flopwatch_init(int argc, char* const* argv) {
  return guarded([&] {
    Words arguments;
    for (int i = 0; argv != nullptr && i < argc && argv[i] != nullptr; ++i) {
      if (i > 0) arguments.emplace_back(argv[i]);
    }
    return Runtime::instance().init(arguments);
  });
}

flopwatch_status flopwatch_set_options(const char* options) {
  return Request::serve(__func__, [&](const Request& request) {
    return Runtime::instance().set_options(request.not_null(options));
  });
}

flopwatch_status flopwatch_use_petsc_options() {
  return guarded([] { Runtime::instance().use_petsc_options(); });
}

int flopwatch_option_is_on(const char* name) {
  return Request::ask(__func__, 0, [&](const Request& request) {
    const OptionSpec* const spec = option_named(request.not_null(name));
    return spec != nullptr && request.session().options().is_on(*spec);
  });
}

flopwatch_status flopwatch_summary_start() {
  return Request::perform(__func__, [](const Request& request) {
    request.session().note_started_by_program();
    request.session().start_summary();
  });
}

flopwatch_status flopwatch_tree_start() {
  return Request::perform(__func__, [](const Request& request) {
    request.session().note_started_by_program();
    request.session().start_tree();
  });
}

flopwatch_status flopwatch_totals_start() {
  return Request::perform(__func__,
                          [](const Request& request) { request.session().start_totals(); });
}

flopwatch_status flopwatch_finish() {
  return guarded([] { return Runtime::instance().finish(); });
}

flopwatch_status flopwatch_set_metadata(const char* key, const char* value) {
  return Request::serve(__func__, [&](const Request& request) {
    return request.session().set_metadata(request.not_null(key), request.not_null(value));
  });
}

int flopwatch_is_recording() {
  if ((gate::get() & gate::unknown) != 0) guarded([] { Runtime::instance().session(); });
  return (gate::get() & gate::asked_for) != 0 ? 1 : 0;
}

const char* flopwatch_status_text(flopwatch_status status) {
  switch (status) {
    case FLOPWATCH_OK:
      return "no error";
    case FLOPWATCH_BAD_HANDLE:
      return "the handle is not registered";
    case FLOPWATCH_BAD_ARGUMENT:
      return "an argument or option is not valid";
    case FLOPWATCH_UNMATCHED:
      return "an end without a begin, or a pop without a push";
    case FLOPWATCH_OVER_LIMIT:
      return "a limit was reached";
    case FLOPWATCH_NOT_RECORDING:
      return "nothing is being recorded";
    case FLOPWATCH_CANNOT_WRITE:
      return "a report cannot be written where it was asked for";
    case FLOPWATCH_FAILED:
      return "out of memory, or a failure to communicate";
    case FLOPWATCH_UNAVAILABLE:
      return "the other profiler is not loaded, or was left out of the build";
  }
  return "unknown status";
}

const char* flopwatch_version() { return FLOPWATCH_VERSION; }
