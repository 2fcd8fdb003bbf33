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

Status report_failure() noexcept {
  constexpr int most_warnings = 3;
  if (++calls_that_failed > most_warnings) return FLOPWATCH_FAILED;

  constexpr std::string_view failed = "a call failed, so the log may be incomplete: ";
  try {
    throw;
  } catch (const std::bad_alloc&) {
    warn(failed, "out of memory");
  } catch (const std::exception& failure) {
    warn(failed, failure.what());
  } catch (...) {
    warn(failed, "an unknown exception");
  }
  return FLOPWATCH_FAILED;
}

}  // namespace flopwatch::impl
