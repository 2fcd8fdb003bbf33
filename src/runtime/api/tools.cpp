// The entry points that pass events on to other profilers.
#include <flopwatch/flopwatch.h>

#include "runtime/request.hpp"

using namespace flopwatch::impl;

namespace {

Status start_forwarding(const char* call, const char* type) {
  return Request::serve(call, [&](const Request& request) {
    request.not_in_a_callback();
    Runtime& runtime = Runtime::instance();
    return runtime.forwarding().start(type, request.log(), runtime.membership());
  });
}

}  // namespace

flopwatch_status flopwatch_perfstubs_start() { return start_forwarding(__func__, "perfstubs"); }
flopwatch_status flopwatch_nvtx_start() { return start_forwarding(__func__, "nvtx"); }
flopwatch_status flopwatch_mpe_start() { return start_forwarding(__func__, "mpe"); }

flopwatch_status flopwatch_mpe_dump(const char* name) {
  Request::perform(__func__, [](const Request& request) {
    request.not_in_a_callback();
    request.log().handlers().destroy_running("mpe");
  });
  return guarded([&] {
    Runtime& runtime = Runtime::instance();
    return runtime.forwarding().finish_mpe(name, runtime.membership());
  });
}
