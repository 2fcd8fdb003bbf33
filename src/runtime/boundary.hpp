// What every entry point wraps its work in, so that nothing escapes into the host.
#pragma once

#include <cstdint>
#include <exception>
#include <type_traits>

#include "record/ids.hpp"
#include "system/host_guard.hpp"

namespace flopwatch::impl {

// In words for a warning. It needs no memory.
const char* reason_for(const std::exception& failure) noexcept;

// Warns of the exception being handled, the first few times.
[[gnu::cold]] Status report_failure() noexcept;
std::int64_t failures_so_far() noexcept;

// Runs `work` under a HostGuard, and returns its result, or `on_failure` if it throws.
template <class Result, class Work>
Result guarded(Result on_failure, Work work) noexcept {
  const HostGuard guard;
  try {
    return work();
  } catch (...) {
    report_failure();
    return on_failure;
  }
}

// The same for work that returns a status or nothing.
template <class Work>
Status guarded(Work work) noexcept {
  return guarded(FLOPWATCH_FAILED, [&] {
    if constexpr (std::is_void_v<decltype(work())>) {
      work();
      return FLOPWATCH_OK;
    } else {
      return work();
    }
  });
}

}  // namespace flopwatch::impl
