// -log_overhead for the main thread's reads and writes: which calls on a busy file are timed.
// All of it is safe in a signal handler.
#pragma once

#include <array>
#include <atomic>

#include "features/io/file_table.hpp"
#include "record/coarse_clock.hpp"
#include "record/time_estimate.hpp"

namespace flopwatch::impl::io {

class FileTiming {
 public:
  struct Call {
    double chance = 1;
    bool is_timed = true;
    Ticks start = 0;  // by the coarse clock, unless it is timed
  };

  FileTiming(const TickSource& clock, CoarseClock& coarse_clock, const TimingTerms& terms)
      : clock_{clock}, coarse_clock_{coarse_clock}, terms_{terms}, is_on_{terms.share > 0} {}

  void switch_off() { is_on_ = false; }

  Call begin(int descriptor, FileTable::Handle file) noexcept {
    Stream& stream = streams_[static_cast<std::size_t>(descriptor) % streams_.size()];
    if (stream.file != file) stream = {file};
    if (stream.chance < 1 ? stream.coarse_time != coarse_clock_.latest()
                          : stream.calls == calls_between_reviews) [[unlikely]] {
      review(stream);
    }
    ++stream.calls;
    if (stream.gap == 0) return begin_timed(stream);
    --stream.gap;
    untimed_calls_.add(1);
    return {stream.chance, false, stream.coarse_time};
  }
  // The ticks to count for a call that was begun with a chance below 1.
  Ticks end(const Call& call) noexcept {
    return call.is_timed || coarse_clock_.latest() != call.start ? estimate(call) : 0;
  }

  // From any thread.
  double error() const { return estimate_.error(untimed_calls_.get()); }
  std::uint64_t untimed_calls() const { return untimed_calls_.get(); }

 private:
  static constexpr std::uint32_t calls_between_reviews = 1 << 15;

  // Calls on one descriptor, until another takes its place.
  struct Stream {
    FileTable::Handle file = 0;
    std::uint32_t calls = 0;  // since `reviewed_at`
    std::int32_t gap = 0;
    double chance = 1;
    Ticks reviewed_at = 0;
    Ticks coarse_time = 0;
  };

  void review(Stream& stream) noexcept;
  Call begin_timed(Stream& stream) noexcept;
  Ticks estimate(const Call& call) noexcept;

  TickSource clock_;
  CoarseClock& coarse_clock_;
  TimingTerms terms_;
  std::atomic<bool> is_on_;
  std::array<Stream, 16> streams_;
  std::uint64_t random_state_ = static_cast<std::uint64_t>(clock_.now());
  TimeEstimate estimate_;
  Published<std::uint64_t> untimed_calls_;
};

}  // namespace flopwatch::impl::io
