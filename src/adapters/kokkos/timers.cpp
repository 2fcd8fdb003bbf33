// flopwatch as a Kokkos tool: kernels, fences, regions and sections become events.
#include <cxxabi.h>
#include <pthread.h>

#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "adapters/kokkos/interface.hpp"
#include "adapters/with_host.hpp"
#include "system/handle_cache.hpp"

namespace flopwatch::impl::kokkos {
namespace {

// A short label such as "f" would pass for a mangled type too.
std::optional<std::string> demangled(const std::string& label) {
  if (label.find_first_of("NZ123456789") != 0) return std::nullopt;
  const std::unique_ptr<char, void (*)(void*)> type{
      abi::__cxa_demangle(label.c_str(), nullptr, nullptr, nullptr), std::free};
  return type ? std::optional<std::string>{type.get()} : std::nullopt;
}

// A kernel without a label is known by its functor's mangled type, and after a slash by its tag's.
std::string readable(const std::string& label) {
  constexpr std::size_t longest = 4096;
  const std::size_t slash = label.find('/');
  std::optional<std::string> name = demangled(label.substr(0, slash));
  if (name && slash != std::string::npos) {
    const std::string tag = label.substr(slash + 1);
    *name += '/' + demangled(tag).value_or(tag);
  }
  return name.value_or(label).substr(0, longest);
}

flopwatch_event new_event(const char* label) {
  const std::string name = readable(label);
  const flopwatch_event known = flopwatch_event_find(name.c_str());
  if (known != FLOPWATCH_INVALID) return known;
  return flopwatch_event_register_in(name.c_str(), flopwatch_class_register("Kokkos"));
}

// Views are still copied in static destructors, when a thread_local vector would be gone.
std::vector<flopwatch_event>& open_events() {
  using Events = std::vector<flopwatch_event>;
  static const pthread_key_t key = [] {
    pthread_key_t made{};
    if (pthread_key_create(&made, [](void* events) { delete static_cast<Events*>(events); }) != 0)
      throw std::bad_alloc{};
    return made;
  }();
  auto* events = static_cast<Events*>(pthread_getspecific(key));
  if (events == nullptr) pthread_setspecific(key, events = new Events);
  return *events;
}

void begin(flopwatch_event event) {
  if (event != FLOPWATCH_INVALID) flopwatch_event_begin(event);
}

void end(flopwatch_event event) {
  if (event != FLOPWATCH_INVALID) flopwatch_event_end(event);
}

void begin_kernel(const char* label, std::uint64_t* id) {
  const flopwatch_event event = event_named(label);
  *id = static_cast<std::uint32_t>(event);
  begin(event);
}

// A Kokkos that does not ask for the settings always fences.
constinit std::atomic<bool> has_fences{true};

// The highest byte is the kind of execution space: CUDA, HIP, OpenMP target, SYCL or OpenACC.
bool is_a_gpu(std::uint32_t device) {
  const std::uint32_t kind = device >> 24;
  return kind == 2 || kind == 3 || kind == 4 || kind == 7 || kind == 8;
}

// Without fences, a kernel's time on a GPU is only that of its launch.
void withhold_time_of(const char* label) {
  static constinit HandleCache withheld;
  with_host([=](const ToolHost& host) {
    withheld.handle_of(label, [&] {
      const flopwatch_event event = event_named(label);
      host.withhold_time(event);
      return handle_of(event);
    });
  });
}

void end_kernel(std::uint64_t id) { end(static_cast<flopwatch_event>(id)); }

}  // namespace

flopwatch_event event_named(const char* label) noexcept {
  static constinit HandleCache cache;
  void* handle = nullptr;
  with_host([&](const ToolHost& /*host*/) {
    if (label != nullptr)
      handle = cache.handle_of(label, [=] { return handle_of(new_event(label)); });
  });
  return id_of(handle);
}

void push(flopwatch_event event) noexcept {
  with_host([event](const ToolHost& /*host*/) {
    open_events().push_back(event);
    begin(event);
  });
}

void pop() noexcept {
  with_host([](const ToolHost& host) {
    std::vector<flopwatch_event>& events = open_events();
    if (events.empty())
      return host.report_misuse(
          "a Kokkos region was popped with none pushed on its thread; the pop was ignored");
    end(events.back());
    events.pop_back();
  });
}

}  // namespace flopwatch::impl::kokkos

using namespace flopwatch::impl;
using namespace flopwatch::impl::kokkos;

KOKKOS_HOOK kokkosp_init_library(int /*position*/, std::uint64_t /*version*/,
                                 std::uint32_t /*devices*/, void* /*device_info*/) {
  with_host([](const ToolHost& host) { host.start_as_tool(); });
}

// The settings start with whether Kokkos is to fence around every kernel and region.
KOKKOS_HOOK kokkosp_request_tool_settings(std::uint32_t /*version*/, bool* requires_fences) {
  *requires_fences = has_fences = flopwatch_option_is_on("-log_kokkos_fences") != 0;
}

#define KERNEL(kind)                                                                  \
  KOKKOS_HOOK kokkosp_begin_parallel_##kind(const char* label, std::uint32_t device,  \
                                            std::uint64_t* id) {                      \
    if (is_a_gpu(device) && !has_fences && label != nullptr) withhold_time_of(label); \
    begin_kernel(label, id);                                                          \
  }                                                                                   \
  KOKKOS_HOOK kokkosp_end_parallel_##kind(std::uint64_t id) { end_kernel(id); }
KERNEL(for)
KERNEL(reduce)
KERNEL(scan)

// Kokkos has dozens of labels for its own fences. The tree shows where each was.
KOKKOS_HOOK kokkosp_begin_fence(const char* /*label*/, std::uint32_t /*device*/,
                                std::uint64_t* id) {
  begin_kernel("Kokkos::fence", id);
}
KOKKOS_HOOK kokkosp_end_fence(std::uint64_t id) { end_kernel(id); }

KOKKOS_HOOK kokkosp_push_profile_region(const char* label) { push(event_named(label)); }
KOKKOS_HOOK kokkosp_pop_profile_region() { pop(); }

KOKKOS_HOOK kokkosp_create_profile_section(const char* label, std::uint32_t* id) {
  *id = static_cast<std::uint32_t>(event_named(label));
}
KOKKOS_HOOK kokkosp_start_profile_section(std::uint32_t id) {
  begin(static_cast<flopwatch_event>(id));
}
KOKKOS_HOOK kokkosp_stop_profile_section(std::uint32_t id) { end_kernel(id); }

KOKKOS_HOOK kokkosp_profile_event(const char* label) {
  const flopwatch_event event = event_named(label);
  begin(event);
  end(event);
}
