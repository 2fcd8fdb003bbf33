#include "runtime/boundary.hpp"

#include <atomic>
#include <exception>
#include <new>

#include "system/streams.hpp"

namespace flopwatch::impl {
namespace {

constinit std::atomic<std::int64_t> calls_that_failed{0};

}  // namespace

std::int64_t failures_so_far() noexcept { return calls_that_failed; }

const char* reason_for(const std::exception& failure) noexcept {
  const bool is_memory = dynamic_cast<const std::bad_alloc*>(&failure) != nullptr;
  return is_memory ? "out of memory" : failure.what();
}

Status report_failure() noexcept {
  constexpr int most_warnings = 3;
  if (++calls_that_failed > most_warnings) return FLOPWATCH_FAILED;

  constexpr std::string_view failed = "a call failed, so the log may be incomplete: ";
  try {
    throw;
  } catch (const std::exception& failure) {
    warn(failed, reason_for(failure));
  } catch (...) {
    warn(failed, "an unknown exception");
  }
  return FLOPWATCH_FAILED;
}

}  // namespace flopwatch::impl
