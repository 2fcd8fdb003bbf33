#pragma once

#include <chrono>
#include <deque>
#include <map>
#include <mutex>
#include <tuple>
#include <vector>

#include "handlers/gpu_clock.hpp"
#include "handlers/per_thread.hpp"
#include "record/logger.hpp"

namespace flopwatch::impl {

// Times spans of work on a device. A span is read once the device has finished it, and credited to
// the events and the stage that were current when it began. It adds to the summary's cells.
// Safe from any thread.
class GpuTimer final : public Handler {
 public:
  static constexpr const char* type = "gpu";
  static constexpr std::size_t max_open_spans = 1024;  // on a thread
  static constexpr std::size_t max_pending_spans = 1 << 16;

  GpuTimer(Logger& logger, GpuClock& clock);
  ~GpuTimer() override;

  Listener& listener(std::uint32_t slot) override;
  void contribute(Profile& profile, Rank rank) const override;

  // Credits the spans that the device has finished.
  void collect();
  // The same for all that have been ended by now. A kernel may be waiting for the host, so this
  // gives up when the device has finished none for that long.
  void wait(std::chrono::milliseconds patience = std::chrono::seconds{5});

  // What has been credited. Without an event it is the stage's, and `stage` may be all_stages.
  Values of(EventId event, StageId stage) const;

 private:
  class Thread;

  struct Account {
    const Site* host = nullptr;  // for other threads' spans during an event of the main thread
    double spans = 0;
    double device_spans = 0;
    double host_spans = 0;
    double seconds = 0;
  };

  struct Span {
    GpuStream stream = nullptr;
    std::vector<Account*> accounts;
    GpuClock::Outcome start_outcome = GpuClock::Outcome::failed;
    GpuClock::Mark start;
    GpuClock::Mark end;
    Ticks host_start = 0;
    std::uint64_t serial = 0;
  };

  // These need the lock.
  Account& account(EventId event, StageId stage, const Site* host = nullptr);
  static void credit(const Span& span, double Account::*kind, double seconds);
  void collect_finished();

  void end_on_device(Span span);
  std::size_t collect_and_count(std::uint64_t up_to_serial);

  Logger& logger_;
  GpuClock& clock_;
  PerThread<Thread> threads_;

  mutable std::mutex mutex_;
  std::map<std::tuple<EventId, StageId, bool>, Account> accounts_;
  std::map<GpuStream, std::deque<Span>> pending_;
  std::size_t pending_count_ = 0;
  std::uint64_t spans_ended_ = 0;
};

}  // namespace flopwatch::impl
