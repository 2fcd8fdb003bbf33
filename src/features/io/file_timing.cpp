#include "features/io/file_timing.hpp"

#include <algorithm>

namespace flopwatch::impl::io {

// A stream may take a quarter of the budget. Its first review only starts the count.
void FileTiming::review(Stream& stream) noexcept {
  const Ticks now = clock_.now();
  const auto passed = static_cast<double>(elapsed(stream.reviewed_at, now) + 1);
  if (stream.chance == 1 || passed > TimingTerms::periods_between_plans * terms_.period) {
    const bool may_estimate = is_on_ && stream.reviewed_at != 0;
    stream.chance = may_estimate
                        ? terms_.chance_for(stream.calls / passed, terms_.share / 4, stream.chance)
                        : 1;
    stream.gap = stream.chance < 1 ? TimeEstimate::draw_gap(stream.chance, random_state_) : 0;
    stream.reviewed_at = now;
    stream.calls = 0;
  }
  if (stream.chance == 1) return;
  estimate_.start(terms_);
  coarse_clock_.keep_running(now);
  stream.coarse_time = coarse_clock_.latest();
}

FileTiming::Call FileTiming::begin_timed(Stream& stream) noexcept {
  if (stream.chance < 1) stream.gap = TimeEstimate::draw_gap(stream.chance, random_state_);
  return {stream.chance, true, clock_.now()};
}

// The time of an untimed call's first tick is not kept, so the latest likely one stands in.
Ticks FileTiming::estimate(const Call& call) noexcept {
  const Ticks now = clock_.now();
  if (call.is_timed) {
    const Ticks measured = elapsed(call.start, now);
    const auto [ticks, weight] = estimate_.add_sample(measured, call.chance, 0, terms_);
    return measured + static_cast<Ticks>(weight * std::max(ticks, 0.0));
  }
  coarse_clock_.keep_running(now);
  const auto cutoff = static_cast<Ticks>(TimeEstimate::cutoff(call.chance, terms_));
  const Ticks near_end = coarse_clock_.as_of(now - cutoff);
  if (near_end <= call.start) return 0;
  const Ticks first_tick = std::min(near_end, call.start + static_cast<Ticks>(1.5 * terms_.period));
  return estimate_.add_long_call(call.start, first_tick, near_end, terms_);
}

}  // namespace flopwatch::impl::io
