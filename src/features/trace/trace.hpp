#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <shared_mutex>
#include <string_view>

#include "handlers/per_thread.hpp"
#include "record/logger.hpp"

namespace flopwatch::impl {

// A line for every begin, end, push and pop, as it happens.
class Trace final : public Handler {
 public:
  static constexpr const char* type = "trace";
  // Given each line whole, with its time, from any thread.
  using Write = std::function<void(std::string_view line, double seconds)>;

  Trace(const Logger& logger, Rank rank, Write write);
  ~Trace() override;

  Subscriptions subscribe(Recorder& thread) override;
  // Lets go of the output.
  void dismiss(bool may_block) override;

 private:
  class Thread;

  const Logger& logger_;
  Rank rank_;
  std::shared_mutex write_mutex_;
  Write write_;
  std::atomic<Ticks> time_zero_{0};  // of the first line
  PerThread<Thread> threads_;
};

}  // namespace flopwatch::impl
