#include "features/steps/step_timer.hpp"

#include <algorithm>

#include "profile/metrics.hpp"

namespace flopwatch::impl::over_time {

// It runs under no guard, so it neither allocates nor uses floating point.
void StepTimer::keep(Ticks ticks) {
  const Slow step{count_.own() - 1, ticks, last_.own()};
  const std::lock_guard lock{mutex_};
  if (step.step > 0 && ticks > least_slow_) {
    std::size_t place = std::min(slow_ones_, slowest_.size() - 1);
    slow_ones_ = place + 1;
    for (; place > 0 && slowest_[place - 1].ticks < ticks; --place)
      slowest_[place] = slowest_[place - 1];
    slowest_[place] = step;
    least_slow_ = slowest_.back().ticks;
  }
  if ((step.step & last_in_group_) != 0) return;
  ends_[groups_++] = step.end - skipped_;
  if (groups_ < ends_.size()) return;
  groups_ = groups_ / 2 + 1;
  for (std::size_t group = 1; group < groups_; ++group) ends_[group] = ends_[2 * group];
  last_in_group_ = 2 * last_in_group_ + 1;
}

void StepTimer::skip(Ticks ticks) {
  skipped_ += ticks;
  last_.add(ticks);
}

// The writer may have counted a step whose group it has yet to end.
Steps StepTimer::steps(Rank rank, double seconds_per_tick) const {
  const auto seconds = [=](Ticks ticks) {
    return rounded_to_nanoseconds(static_cast<double>(ticks) * seconds_per_tick);
  };
  Steps all;
  all.least = all.most = static_cast<std::int64_t>(count());
  all.ranks = all.most > 0 ? 1 : 0;
  all.width = static_cast<std::int64_t>(last_in_group_ + 1);
  for (std::size_t group = 0; group <= groups_; ++group) {
    const StepRange range{group, all.width, all.most};
    if (range.count == 0) break;
    all.steps.push_back(static_cast<double>(range.count));
    all.seconds.push_back(seconds(elapsed(group > 0 ? ends_[group - 1] : start_,
                                          group < groups_ ? ends_[group] : last_end() - skipped_)));
  }
  for (const Slow& slow : slowest())
    all.slowest.push_back({static_cast<std::int64_t>(slow.step), seconds(slow.ticks), rank});
  return all;
}

}  // namespace flopwatch::impl::over_time
