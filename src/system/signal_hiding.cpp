#include "system/signal_hiding.hpp"

#include <array>
#include <atomic>
#include <string_view>
#include <utility>

#include "system/borrowed_signal.hpp"
#include "system/signal_watch.hpp"

namespace flopwatch::impl {
namespace {

constexpr std::array<std::string_view, 5> setters{"signal", "bsd_signal", "sysv_signal",
                                                  "__sysv_signal", "sigset"};
constinit std::array<signal_watch::SetHandler*, setters.size()> real_setters{};

int set_action(int signal, const struct sigaction* action, struct sigaction* earlier) {
  if (borrowed_signal::intercept(signal, action, earlier)) return 0;
  return signal_watch::set_programs_action(signal, action, earlier);
}

template <std::size_t index>
sighandler_t set_handler(int signal, sighandler_t handler) {
  signal_watch::SignalAction action{};
  action.sa_handler = handler;
  if (borrowed_signal::intercept(signal, &action, &action)) return action.sa_handler;
  return signal_watch::set_programs_handler(real_setters[index], signal, handler);
}

template <std::size_t... index>
void add_setters(Diversion& diversion, std::index_sequence<index...> /*all*/) {
  real_setters = {diversion.add(setters[index], set_handler<index>)...};
}

}  // namespace

void hide_signal_handlers(Diversion& diversion) {
  static constinit std::atomic<bool> is_done{false};
  if (is_done.exchange(true)) return;
  signal_watch::hide_behind(diversion.add("sigaction", set_action));
  add_setters(diversion, std::make_index_sequence<setters.size()>{});
}

}  // namespace flopwatch::impl
