#pragma once

#include <pthread.h>

#include <csignal>

namespace flopwatch::impl {

// Blocks all signals on this thread. A thread or process that it starts meanwhile inherits that,
// and so never runs the program's handlers.
class NoSignals {
 public:
  NoSignals() noexcept {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &hosts_mask_);
  }
  ~NoSignals() { pthread_sigmask(SIG_SETMASK, &hosts_mask_, nullptr); }
  NoSignals(const NoSignals&) = delete;
  NoSignals& operator=(const NoSignals&) = delete;

 private:
  sigset_t hosts_mask_{};
};

}  // namespace flopwatch::impl
