#include "system/host_guard.hpp"

#include <pthread.h>

#include <cerrno>
#include <utility>

namespace flopwatch::impl {

HostGuard::HostGuard() noexcept : outermost_{!std::exchange(is_in_force_, true)}, errno_{errno} {
  if (!outermost_) return;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state_);
  floating_point_.hold();
}

HostGuard::~HostGuard() {
  if (outermost_) {
    floating_point_.restore();
    pthread_setcancelstate(cancel_state_, nullptr);
    is_in_force_ = false;
  }
  errno = errno_;
}

}  // namespace flopwatch::impl
