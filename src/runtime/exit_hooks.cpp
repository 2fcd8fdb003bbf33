#include "runtime/exit_hooks.hpp"

#include <atomic>
#include <cstdlib>

#include "runtime/request.hpp"
#include "system/signal_watch.hpp"

namespace flopwatch::impl {
namespace {

template <void (*work)(Session&)>
void run_at_exit() {
  static constinit std::atomic<int> hooks_left{1000};  // each takes memory for good
  if (hooks_left <= 0 || hooks_left-- <= 0) return;
  std::atexit([] {
    if (may_hold_a_lock()) return;
    Request::perform("exit", [](const Request& request) { work(request.session()); });
  });
}

void end_callbacks(Session& session) { session.handlers().destroy_all(true); }
void flush_handlers(Session& session) { session.flush(); }

}  // namespace

bool may_hold_a_lock() noexcept { return HostGuard::in_force() || signal_watch::is_in_a_handler(); }

void end_callbacks_at_exit() { run_at_exit<end_callbacks>(); }
void flush_handlers_at_exit() { run_at_exit<flush_handlers>(); }

}  // namespace flopwatch::impl
