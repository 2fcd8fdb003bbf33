#pragma once

#include <chrono>
#include <cstdint>
#include <string>

namespace flopwatch::impl::cli {

// Appears on a terminal once the work has taken a moment, and leaves no trace.
class ProgressBar {
 public:
  explicit ProgressBar(const std::string& name);
  ~ProgressBar() { erase(); }
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  // In bytes. A size of 0 is unknown.
  void show(std::uint64_t read, std::uint64_t size);
  void erase();

 private:
  using Clock = std::chrono::steady_clock;

  std::string name_;
  bool wanted_;
  bool is_shown_ = false;
  Clock::time_point next_ = Clock::now() + std::chrono::milliseconds{300};
};

}  // namespace flopwatch::impl::cli
