// A rank's sample of its part in messages and collectives. Its size does not grow with the run.
#pragma once

#include <mutex>
#include <vector>

#include "ports/call_part.hpp"
#include "record/handler.hpp"
#include "record/node.hpp"

namespace flopwatch::impl::waits {

// A part, and the call that it was in.
struct TimedPart {
  bool is_in_call_of(const TimedPart& other) const {
    return entered == other.entered && thread == other.thread;
  }
  Ticks began() const { return part.posted > 0 ? part.posted : entered; }

  CallPart part;
  Ticks entered = 0;
  Ticks left = 0;
  // For a poll, when polls began to find nothing; otherwise when the call was entered.
  Ticks waits_from = 0;
  const Node* node = nullptr;  // null for other threads than the main one
  std::uint32_t thread = 0;
  std::int32_t receives = 0;  // that the call completed, if that may be more than it has parts for
  Ticks away_since = 0;       // when the thread's previous call returned; 0 if unknown
};

struct CallSample {
  static constexpr std::size_t capacity = 1 << 14;

  // Once it is full, the threshold falls.
  void add(const TimedPart& part);
  void lower_threshold(sample::Threshold lower);

  std::vector<TimedPart> parts;  // those of each thread are in the order of their calls
  sample::Threshold threshold = sample::all;
};

// Gathers the sample, and adds the traffic to snapshots.
class WaitHandler final : public Handler {
 public:
  static constexpr const char* type = "waits";

  // With one rank, nobody is waited for, and the sample stays empty.
  WaitHandler(const TrafficSource& traffic, bool has_other_ranks);

  Subscriptions subscribe(Recorder& thread) override;
  void contribute(Profile& profile, Rank rank) const override;

  CallSample sample() const;

 private:
  const TrafficSource& traffic_;
  mutable std::mutex mutex_;
  CallSample sample_;
};

}  // namespace flopwatch::impl::waits
