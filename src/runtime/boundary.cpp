#include "runtime/boundary.hpp"

#include <atomic>
#include <exception>
#include <new>

#include "system/streams.hpp"

namespace flopwatch::impl {

Status report_failure() noexcept {
  static constinit std::atomic<int> warnings_left{3};
  if (warnings_left <= 0 || warnings_left-- <= 0) return FLOPWATCH_FAILED;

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
