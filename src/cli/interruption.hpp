#pragma once

#include <csignal>
#include <stdexcept>

namespace flopwatch::impl::cli {

// While it exists, SIGINT and SIGTERM wait for `check`, which throws so that half-written output is
// removed. The signal then takes its course. A second one does so at once.
class Interruption {
 public:
  Interruption() {
    struct sigaction noting {};
    noting.sa_handler = [](int signal) { caught_ = signal; };
    noting.sa_flags = static_cast<int>(SA_RESETHAND);
    for (const int signal : {SIGINT, SIGTERM}) {
      if (std::signal(signal, SIG_IGN) != SIG_IGN) sigaction(signal, &noting, nullptr);
    }
  }
  ~Interruption() {
    if (caught_ != 0) std::raise(caught_);
  }
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;

  static void check() {
    if (caught_ != 0) throw std::runtime_error{"interrupted"};
  }

 private:
  static inline volatile std::sig_atomic_t caught_ = 0;
};

}  // namespace flopwatch::impl::cli
