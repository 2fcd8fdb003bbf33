#include "system/host_guard.hpp"

#include <pthread.h>

#include <cerrno>
#include <utility>

namespace flopwatch::impl {
namespace {

constinit thread_local bool guarded = false;

}  // namespace

HostGuard::HostGuard() noexcept : outermost_{!std::exchange(guarded, true)}, errno_{errno} {
  if (!outermost_) return;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state_);
  floating_point_.hold();
}

HostGuard::~HostGuard() {
  if (outermost_) {
    floating_point_.restore();
    pthread_setcancelstate(cancel_state_, nullptr);
    guarded = false;
  }
  errno = errno_;
}

bool HostGuard::in_force() noexcept { return guarded; }

}  // namespace flopwatch::impl
