// flopwatch as a Kokkos tool: allocations and deep copies.
#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "adapters/kokkos/interface.hpp"
#include "adapters/with_host.hpp"
#include "system/handle_cache.hpp"

namespace flopwatch::impl::kokkos {
namespace {

struct Space {
  std::array<char, 64> text;

  std::string_view name() const { return {text.data(), strnlen(text.data(), text.size())}; }
  // Managed and shared spaces are on neither.
  bool is_on_the_host() const { return name().find("Host") != std::string_view::npos; }
  bool is_on_a_device() const {
    constexpr std::array<std::string_view, 5> devices{"Cuda", "HIP", "SYCLDeviceUSM",
                                                      "OpenMPTargetSpace", "OpenACCSpace"};
    return std::count(devices.begin(), devices.end(), name()) > 0;
  }
};

// Kokkos tells of filling a view with a value as a copy of the view's size, with one of these
// labels.
bool is_a_value(const char* label) {
  const std::string_view text = label != nullptr ? label : "";
  return text == "Scalar" || text == "(none)";
}

// The counter's name is `subject` followed by `verb`.
void count(std::string_view subject, const char* verb, const char* unit, std::uint64_t amount) {
  static constinit HandleCache counters;
  with_host([&](const ToolHost& /*host*/) {
    const std::string name = std::string{subject} + verb;
    const auto make = [&] { return handle_of(flopwatch_counter_register(name.c_str(), unit)); };
    flopwatch_counter_add(id_of(counters.handle_of(name, make)), static_cast<double>(amount));
  });
}

}  // namespace
}  // namespace flopwatch::impl::kokkos

using namespace flopwatch::impl;
using namespace flopwatch::impl::kokkos;

KOKKOS_HOOK kokkosp_allocate_data(Space space, const char* /*label*/, const void* /*data*/,
                                  std::uint64_t bytes) {
  count(space.name(), " allocations", "", 1);
  count(space.name(), " allocated", "B", bytes);
}

KOKKOS_HOOK kokkosp_deallocate_data(Space space, const char* /*label*/, const void* /*data*/,
                                    std::uint64_t bytes) {
  count(space.name(), " freed", "B", bytes);
}

KOKKOS_HOOK kokkosp_begin_deep_copy(Space to, const char* /*label*/, const void* target, Space from,
                                    const char* source_label, const void* source,
                                    std::uint64_t bytes) {
  const bool is_a_fill = from.is_on_the_host() && is_a_value(source_label);
  flopwatch_event event = FLOPWATCH_INVALID;
  with_host([&](const ToolHost& /*host*/) {
    std::string name = "Kokkos::deep_copy ";
    name.append(is_a_fill ? "of a value" : from.name()).append(" to ").append(to.name());
    event = event_named(name.c_str());
  });
  push(event);
  if (is_a_fill || source == target) return;
  count("Deep", " copied", "B", bytes);
  const auto amount = static_cast<double>(bytes);
  if (from.is_on_the_host() && to.is_on_a_device()) flopwatch_add_copy_to_gpu(amount);
  if (from.is_on_a_device() && to.is_on_the_host()) flopwatch_add_copy_from_gpu(amount);
}

KOKKOS_HOOK kokkosp_end_deep_copy() { pop(); }
