#include "system/signal_hiding.hpp"

#include <algorithm>
#include <array>
#include <string_view>

#include "system/loaded_object.hpp"
#include "system/signal_watch.hpp"

namespace flopwatch::impl {
namespace {

// Strict ISO C gets the second under the name of the first.
constexpr std::array<std::string_view, 3> setters{"signal", "__sysv_signal", "sigaction"};
constinit std::array<Address, setters.size()> real_setters{};

template <std::size_t index>
sighandler_t set_handler(int signal, sighandler_t handler) {
  return signal_watch::set_programs_handler(
      pointer_to<signal_watch::SetHandler>(real_setters[index]), signal, handler);
}

std::size_t index_of(std::string_view name) {
  return static_cast<std::size_t>(std::find(setters.begin(), setters.end(), name) -
                                  setters.begin());
}

}  // namespace

void hide_signal_watch() {
  if (signal_watch::is_hidden()) return;
  for (const std::string_view name : setters) {
    const auto library = LoadedObject::defining(name);
    if (!library || ELF64_ST_TYPE(library->find(name)->st_info) != STT_FUNC) return;
    real_setters[index_of(name)] = address_in(library->find_as<char>(name));
  }
  signal_watch::hide_behind(pointer_to<signal_watch::SetAction>(real_setters.back()));

  const std::array stand_ins{address_in(set_handler<0>), address_in(set_handler<1>),
                             address_in(signal_watch::set_programs_action)};
  const auto is_a_setter = [](std::string_view name) { return index_of(name) < setters.size(); };
  for (const LoadedObject& caller : LoadedObject::all()) {
    for (const auto& [name, slot] : caller.references(is_a_setter)) {
      if (caller.find(name) == nullptr) caller.store(*slot, stand_ins[index_of(name)]);
    }
  }
}

}  // namespace flopwatch::impl
