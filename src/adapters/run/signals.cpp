// Stands in for the calls that set and tell what a signal does, so that the program never sees the
// handlers that save its profile.
#include <csignal>

#include "adapters/run/run.hpp"
#include "adapters/with_host.hpp"

namespace flopwatch::impl::run {
namespace {

using SetHandler = sighandler_t(int, sighandler_t);

constinit Hidden<int(int, const SignalAction*, SignalAction*)> real_sigaction{"sigaction"};
constinit Hidden<SetHandler> real_signal{"signal"};
constinit Hidden<SetHandler> real_sysv_signal{"sysv_signal"};
constinit Hidden<SetHandler> real_sigset{"sigset"};

// Until they are set, the runtime's own calls come through here too.
constinit SignalHooks hooks{
    [](int signal, const SignalAction* action, SignalAction* earlier) noexcept {
      return real_sigaction.get()(signal, action, earlier);
    },
    [](SetHandler* real, int signal, sighandler_t handler) noexcept {
      return real(signal, handler);
    }};

}  // namespace

void hide_signal_handlers() {
  for (auto* real : {&real_signal, &real_sysv_signal, &real_sigset}) real->get();
  with_host([](const ToolHost& host) { hooks = host.hide_signal_handlers(real_sigaction.get()); });
}

}  // namespace flopwatch::impl::run

using namespace flopwatch::impl::run;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, bugprone-reserved-identifier)
PRELOADED int sigaction(int signal, const struct sigaction* action,
                        struct sigaction* earlier) noexcept {
  return hooks.set_action(signal, action, earlier);
}

#define SETS_HANDLER(name, real)                                           \
  PRELOADED sighandler_t name(int number, sighandler_t handler) noexcept { \
    return hooks.set_handler((real).get(), number, handler);               \
  }
SETS_HANDLER(signal, real_signal)
SETS_HANDLER(bsd_signal, real_signal)
SETS_HANDLER(sysv_signal, real_sysv_signal)
SETS_HANDLER(__sysv_signal, real_sysv_signal)
SETS_HANDLER(sigset, real_sigset)
// NOLINTEND(readability-inconsistent-declaration-parameter-name, bugprone-reserved-identifier)
