#pragma once

#include <flopwatch/types.h>

#include <atomic>
#include <cstdint>

#include "handlers/per_thread.hpp"
#include "record/logger.hpp"

namespace flopwatch::impl {

// A handler of the user's own.
class Callbacks final : public Handler {
 public:
  Callbacks(Logger& logger, const flopwatch_callbacks& table, void* state);
  ~Callbacks() override;

  Subscriptions subscribe(Recorder& thread) override;
  // Waits for the callbacks under way, and then calls `destroy`. No other is called afterwards.
  void dismiss(bool may_block) override;

  // Calls the user's `view`, if there is one.
  void view(Recorder& this_thread, const char* spec);

  static Status report_exception(Logger& logger);

 private:
  class Thread;

  Logger& logger_;
  flopwatch_callbacks table_;
  void* state_;
  std::atomic<bool> dismissed_{false};
  PerThread<Thread> threads_;
};

}  // namespace flopwatch::impl
