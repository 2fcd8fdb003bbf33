#include "features/waits/call_sample.hpp"

#include <algorithm>

#include "record/recorder.hpp"

namespace flopwatch::impl::waits {
namespace {

TimedPart timed(const CallPart& part, const Recorder& thread, Ticks entered, Ticks now) {
  const MpiFunction* const function = thread.mpi_function();
  const bool has_polled =
      part.polled_since > 0 && function != nullptr && is_repeated_until_done(function->name);
  const Node& node = thread.tree().innermost();
  return {part,
          entered,
          std::max(now, entered),
          has_polled ? std::min(std::max(part.polled_since, part.posted), entered) : entered,
          thread.slot() == 0 && node.label.is_mpi() ? &node : nullptr,
          thread.slot(),
          0,
          thread.latest_return_from_mpi()};
}

}  // namespace

void CallSample::add(const TimedPart& part) {
  if (!sample::has(threshold, part.part.number)) return;
  parts.push_back(part);
  while (parts.size() == capacity) lower_threshold(threshold / 4 * 3);
}

void CallSample::lower_threshold(sample::Threshold lower) {
  threshold = std::min(threshold, lower);
  std::erase_if(
      parts, [this](const TimedPart& each) { return !sample::has(threshold, each.part.number); });
}

WaitHandler::WaitHandler(const TrafficSource& traffic, bool has_other_ranks) : traffic_{traffic} {
  has_other_ranks ? sample_.parts.reserve(CallSample::capacity) : sample_.lower_threshold(0);
  traffic.clear();
}

Subscriptions WaitHandler::subscribe(Recorder& thread) {
  Subscriptions wanted;
  wanted.call_parts = {[this, &thread](const CallPart& part, Ticks entered, Ticks now,
                                       sample::Threshold& threshold) {
    const std::lock_guard lock{mutex_};
    sample_.add(timed(part, thread, entered, now));
    threshold = std::max(threshold, sample_.threshold);
  }};
  wanted.receives_of_call = {[this, &thread](std::int32_t receives, Ticks entered) {
    const std::lock_guard lock{mutex_};
    for (auto each = sample_.parts.rbegin(); each != sample_.parts.rend() && each->left >= entered;
         ++each) {
      if (each->entered == entered && each->thread == thread.slot()) each->receives = receives;
    }
  }};
  return wanted;
}

void WaitHandler::contribute(Profile& profile, Rank /*rank*/) const {
  profile.traffic = traffic_.read();
}

CallSample WaitHandler::sample() const {
  const std::lock_guard lock{mutex_};
  return sample_;
}

}  // namespace flopwatch::impl::waits
