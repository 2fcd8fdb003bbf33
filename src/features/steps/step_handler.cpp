#include "features/steps/step_handler.hpp"

#include <algorithm>

#include "analysis/over_time.hpp"
#include "features/steps/slow_steps.hpp"
#include "system/bounded_lock.hpp"

namespace flopwatch::impl::over_time {

StepHandler::StepHandler(Logger& logger, std::shared_ptr<const Summary> summary, UsageProbe probe)
    : logger_{logger},
      summary_{std::move(summary)},
      probe_{probe},
      pattern_{mutex_, logger.main_thread(), logger.clock().now()} {
  ends_.at_start = ends_.after_start_up = read();
  ends_.readings = {ends_.at_start};
}

std::shared_ptr<const Reading> StepHandler::read(const ProcessUsage* recent) const {
  return std::make_shared<Reading>(take_reading(logger_, *summary_, probe_(recent)));
}

void StepHandler::note_start_of_mpi() {
  const auto reading = read();
  const std::lock_guard lock{mutex_};
  pattern_.set_start(reading->when);
  if (!ends_.are_steps) ends_ = {ends_.at_start, reading, {reading}};
}

// The spans that have passed while the job was stopped are empty.
std::optional<double> StepHandler::end_due_spans() {
  const Clock& clock = logger_.clock();
  const auto seconds_left = [&](Ticks now) {
    return Spans::unit_of_time * static_cast<double>(std::ssize(ends_.readings) * ends_.width) -
           static_cast<double>(now - ends_.after_start_up->when) * clock.seconds_per_tick();
  };
  std::unique_lock lock{mutex_};
  if (!ends_.are_steps && seconds_left(clock.now()) <= 0) {
    lock.unlock();
    const auto reading = read();
    lock.lock();
    while (!ends_.are_steps && seconds_left(reading->when) <= 0) ends_.add(reading);
  }
  return !ends_.are_steps && is_wanted_ ? std::optional{seconds_left(clock.now())} : std::nullopt;
}

Subscriptions StepHandler::subscribe(Recorder& thread) {
  Subscriptions wanted;
  wanted.steps = {[this, &thread](StepSource source) { end_step(source, thread); }};
  if (thread.slot() == 0) wanted.collectives = {&pattern_};
  return wanted;
}

// Only a reading takes time that grows with the events. Besides those that end spans, there is one
// after a step that stands out, and one now and then for such a step to be compared with.
void StepHandler::end_step(StepSource source, Recorder& thread) {
  const std::lock_guard stepping{stepping_};
  if (source < source_ || !is_wanted_.load(std::memory_order_relaxed)) return;
  if (source > source_) start_steps(source);
  const Ticks now = logger_.clock().now();
  StepTimer::Slow step{marked_->count(), 0, now};
  const bool is_kept = marked_->end_step(now, step.ticks);
  if (is_kept) marked_->keep(step.ticks);
  const bool is_to_be_explained = is_kept && stands_out(step);
  const bool ends_span = (step.step & static_cast<std::uint64_t>(ends_.width - 1)) == 0;
  if (ends_span || is_to_be_explained || now >= next_reading_)
    read_after_step(step, is_to_be_explained, thread);
}

void StepHandler::start_steps(StepSource source) {
  const HostGuard guard;
  const std::lock_guard lock{mutex_};
  ends_ = {ends_.at_start, ends_.after_start_up, {}, true};
  marked_.emplace(mutex_, ends_.after_start_up->when);
  explained_.clear();
  source_ = source;
}

Ticks StepHandler::usual_ticks_before(const StepTimer::Slow& step) const {
  return (marked_->ticks_after_first() - step.ticks) / static_cast<Ticks>(step.step - 1);
}

bool StepHandler::stands_out(const StepTimer::Slow& step) const {
  return step.step > 1 && step.ticks > 50 * cost_of_reading_ &&
         step.ticks >= marked_->slowest().back().ticks &&
         2 * step.ticks > 3 * usual_ticks_before(step);
}

void StepHandler::read_after_step(const StepTimer::Slow& step, bool is_to_be_explained,
                                  Recorder& thread) {
  const HostGuard guard;
  const Clock& clock = logger_.clock();
  const auto millisecond = static_cast<Ticks>(1e-3 / std::max(clock.seconds_per_tick(), 1e-12));
  const bool is_recent = latest_ && step.end < latest_from_files_ + millisecond;
  if (!is_recent) latest_from_files_ = step.end;
  const auto reading = read(is_recent ? &latest_->usage : nullptr);
  const auto before = std::exchange(latest_, reading);
  SlowStep slow{static_cast<std::int64_t>(step.step)};
  if (is_to_be_explained && !ends_.readings.empty()) {
    const auto excess = static_cast<double>(step.ticks - usual_ticks_before(step));
    add_measured_excesses(slow, {*ends_.readings.front(), *before, *reading, excess}, logger_);
  }

  const std::lock_guard lock{mutex_};
  while (static_cast<std::int64_t>(step.step) >= std::ssize(ends_.readings) * ends_.width)
    ends_.add(reading);
  if (is_to_be_explained) explained_.push_back(std::move(slow));
  std::erase_if(explained_, [&](const SlowStep& each) {
    return std::ranges::count(marked_->slowest(), static_cast<std::uint64_t>(each.step),
                              &StepTimer::Slow::step) == 0;
  });
  const Ticks cost = elapsed(step.end, clock.now());
  marked_->skip(cost);
  thread.add_own_cost(static_cast<double>(cost) * clock.seconds_per_tick());
  // The thread may have lost its core meanwhile.
  cost_of_reading_ = step.step == 0 ? cost : std::min(cost, 2 * cost_of_reading_ + 1000);
  next_reading_ = step.end + std::max(10 * millisecond, 2000 * cost_of_reading_);
}

// It needs the lock. Returns a copy of the timer that they are from, if there are any.
std::optional<StepTimer> StepHandler::steps_so_far(Steps& steps, Rank rank) const {
  const Clock& clock = logger_.clock();
  const auto* const site = marked_ ? nullptr : pattern_.site_that_ends_steps(clock.now());
  const StepTimer* const timer = marked_ ? &*marked_ : site != nullptr ? &site->timer : nullptr;
  if (timer == nullptr || timer->count() == 0) return std::nullopt;
  steps = timer->steps(rank, clock.seconds_per_tick());
  steps.source = marked_ ? source_ : StepSource::collectives;
  if (site != nullptr) steps.collective = site->function;
  steps.start = rounded_to_nanoseconds(
      static_cast<double>(elapsed(ends_.after_start_up->when, timer->start())) *
      clock.seconds_per_tick());
  for (SlowStep& slow : steps.slowest) {
    const auto known = std::ranges::find(explained_, slow.step, &SlowStep::step);
    if (known == explained_.end()) continue;
    slow.more_in_mpi = known->more_in_mpi;
    slow.excesses = known->excesses;
  }
  return *timer;
}

void StepHandler::conclude(Profile& profile, Rank rank) const {
  if (profile.ranks() == 0 || !is_wanted_) return;
  std::unique_lock lock = bounded_lock(mutex_);
  if (!lock) return;
  const SpanEnds ends = ends_;
  const std::optional<StepTimer> timer = steps_so_far(profile.steps, rank);
  lock.unlock();

  profile.spans = spans_of(ends, *read(), profile, logger_, rank);
  if (!timer) return;
  const double usual = usual_step(profile.steps);
  for (std::size_t i = 0; i < profile.steps.slowest.size(); ++i) {
    SlowStep& slow = profile.steps.slowest[i];
    if (slow.seconds > 1.5 * usual)
      add_sampled_excess(slow, timer->slowest()[i], usual, profile.stacks);
  }
}

}  // namespace flopwatch::impl::over_time
