#include "features/live/signal_hiding.hpp"

#include <array>
#include <string_view>
#include <utility>

#include "system/signal_watch.hpp"

namespace flopwatch::impl {
namespace {

constexpr std::array<std::string_view, 5> setters{"signal", "bsd_signal", "sysv_signal",
                                                  "__sysv_signal", "sigset"};
constinit std::array<signal_watch::SetHandler*, setters.size()> real_setters{};

template <std::size_t index>
sighandler_t set_handler(int signal, sighandler_t handler) {
  return signal_watch::set_programs_handler(real_setters[index], signal, handler);
}

template <std::size_t... index>
void add_setters(Diversion& diversion, std::index_sequence<index...> /*all*/) {
  real_setters = {diversion.add(setters[index], set_handler<index>)...};
}

}  // namespace

void hide_signal_watch(Diversion& diversion) {
  signal_watch::hide_behind(diversion.add("sigaction", signal_watch::set_programs_action));
  add_setters(diversion, std::make_index_sequence<setters.size()>{});
}

}  // namespace flopwatch::impl
