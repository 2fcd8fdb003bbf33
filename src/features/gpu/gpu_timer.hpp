#pragma once

#include <chrono>
#include <deque>
#include <map>
#include <mutex>
#include <tuple>
#include <vector>

#include "features/gpu/gpu_clock.hpp"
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

  Subscriptions subscribe(Recorder& thread) override;
  void contribute(Profile& profile, Rank rank) const override;
  void add_figures(EventId event, StageId stage, Values& values) override;
  void flush() override { wait(std::chrono::seconds{5}); }

  // Credits all spans that have been ended by now. A kernel may be waiting for the host, so this
  // gives up, for good, on those left when the device has finished none for that long.
  void wait(std::chrono::milliseconds timeout);

  // What has been credited. Without an event it is the stage's, and `stage` may be all_stages.
  Values of(EventId event, StageId stage) const;

 private:
  class Thread;
  using Outcome = GpuClock::Outcome;

  struct Account {
    const Site* host = nullptr;  // for other threads' spans during an event of the main thread
    double spans = 0;
    double device_spans = 0;
    double host_spans = 0;
    double seconds = 0;
    double flops = 0;  // those that belong to spans
  };

  struct Span {
    GpuStream stream = nullptr;
    std::vector<Account*> accounts;
    Outcome start_outcome = Outcome::failed;
    GpuClock::Mark start;
    GpuClock::Mark end;
    Ticks host_start = 0;
    std::uint64_t serial = 0;
  };

  // A handle such as NULL names another stream on each device, and may on each thread.
  using QueueKey = std::tuple<std::uint64_t, GpuStream, std::uint32_t>;

  // These two need `mutex_`.
  Account& account(EventId event, StageId stage, const Site* host = nullptr);
  static void credit(const Span& span, double Account::*kind, double seconds);

  void end_on_device(Span span, std::uint32_t slot);
  // These two need `queues_mutex_`.
  void collect_finished();
  std::size_t spans_to_wait_for(std::uint64_t up_to_serial) const;

  Logger& logger_;
  GpuClock& clock_;
  PerThread<Thread> threads_;

  mutable std::mutex mutex_;
  std::map<std::tuple<EventId, StageId, bool>, Account> accounts_;
  std::vector<std::pair<QueueKey, Span>> arrivals_;
  std::size_t pending_count_ = 0;
  std::uint64_t spans_ended_ = 0;

  // Held while the driver is asked, which can block, so no launch ever waits for it.
  std::mutex queues_mutex_;
  std::map<QueueKey, std::deque<Span>> queues_;
  std::uint64_t given_up_through_ = 0;
};

}  // namespace flopwatch::impl
