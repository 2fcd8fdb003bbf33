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
constinit SignalHooks hooks{[](int, SignalAction&) noexcept {}, [](int) noexcept {}};

sighandler_t set_handler(Hidden<SetHandler>& real, int signal, sighandler_t handler) {
  SignalAction earlier{};
  earlier.sa_handler = real.get()(signal, handler);
  if (earlier.sa_handler == SIG_ERR) return SIG_ERR;
  hooks.restore(signal, earlier);
  hooks.changed(signal);
  return earlier.sa_handler;
}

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
  const int result = real_sigaction.get()(signal, action, earlier);
  if (result == 0 && earlier != nullptr) hooks.restore(signal, *earlier);
  if (result == 0 && action != nullptr) hooks.changed(signal);
  return result;
}

#define SETS_HANDLER(name, real)                                           \
  PRELOADED sighandler_t name(int number, sighandler_t handler) noexcept { \
    return set_handler(real, number, handler);                             \
  }
SETS_HANDLER(signal, real_signal)
SETS_HANDLER(bsd_signal, real_signal)
SETS_HANDLER(sysv_signal, real_sysv_signal)
SETS_HANDLER(__sysv_signal, real_sysv_signal)
SETS_HANDLER(sigset, real_sigset)
// NOLINTEND(readability-inconsistent-declaration-parameter-name, bugprone-reserved-identifier)
