#pragma once

#include <cstdint>
#include <utility>

#include "record/clock.hpp"
#include "record/ids.hpp"
#include "record/published.hpp"

namespace flopwatch::impl {

// For -log_batch_polls. Timing a poll of MPI costs more than making it, so a run of quick polls is
// counted exactly but timed as one batch, whose time is split between MPI and the program as it
// was for the poll before.
//
// If a batch takes far longer than its polls should, there is no telling where the rest went, and
// it is left to the program.
class PollBatches {
 public:
  static constexpr std::uint32_t batch_size = 1024;

  static constexpr double longest_period_in_seconds = 2e-6;

  struct Batch {
    std::uint32_t polls;
    Ticks inside_mpi;
  };

  // Notes a poll that was timed, in that node of the tree. True if a batch begins.
  bool begins_after(EventId event, const void* node, Ticks start, Ticks end, const Clock& clock) {
    const bool follows_another = std::exchange(node_, node) == node;
    period_ = elapsed(last_end_, end);
    inside_ = elapsed(start, end);
    event_ = event;
    last_end_ = end;
    if (!follows_another || period_ == 0 || inside_ > period_) return false;
    if (seconds_per_tick_ == 0) seconds_per_tick_ = clock.seconds_per_tick();
    if (static_cast<double>(period_) * seconds_per_tick_ > longest_period_in_seconds) return false;
    room_ = left_ = batch_size;
    return true;
  }

  // Whether a poll fits into the open batch, which then has it.
  bool takes(EventId event) {
    if (left_ == 0 || event != event_) return false;
    --left_;
    return true;
  }

  bool is_open() const { return room_ != 0; }
  EventId event() const { return event_; }

  Batch close(Ticks now) {
    const std::uint32_t polls = std::exchange(room_, 0) - std::exchange(left_, 0);
    node_ = nullptr;
    if (polls == 0) return {};
    batched_.add(polls);
    const Ticks passed = elapsed(last_end_, now);
    const Ticks expected = polls * period_;
    const Ticks polling = passed <= 2 * expected ? passed : expected;
    return {polls, polling * inside_ / period_};
  }

  // From any thread: the polls in all closed batches.
  std::uint64_t batched() const { return batched_.get(); }

 private:
  EventId event_ = no_id;
  std::uint32_t left_ = 0;
  std::uint32_t room_ = 0;
  const void* node_ = nullptr;
  Ticks last_end_ = 0;
  Ticks period_ = 0;  // of the last timed poll, from the end of the one before
  Ticks inside_ = 0;
  double seconds_per_tick_ = 0;
  Published<std::uint64_t> batched_;
};

}  // namespace flopwatch::impl
