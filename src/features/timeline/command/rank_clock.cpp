#include "features/timeline/command/rank_clock.hpp"

#include <algorithm>
#include <cmath>

namespace flopwatch::impl::timeline {
namespace {

// A counter may wrap around.
double ticks_between(std::int64_t from, std::int64_t to) {
  return static_cast<double>(
      static_cast<std::int64_t>(static_cast<std::uint64_t>(to) - static_cast<std::uint64_t>(from)));
}

// Keeps the sums of a damaged file in range.
Nanoseconds within_years(double nanoseconds) {
  constexpr double most = 0x1p58;
  return nanoseconds > -most ? static_cast<Nanoseconds>(std::min(nanoseconds, most))
                             : -static_cast<Nanoseconds>(most);
}

Nanoseconds date_of(const Moment& moment) {
  return std::clamp<Nanoseconds>(moment.nanoseconds_since_1970, 0, Nanoseconds{7} << 59);
}

}  // namespace

RankClock::RankClock(const RankFile& file)
    : start_{file.identity.start.ticks},
      anchor_{start_},
      base_{date_of(file.identity.start)},
      scale_{1e9 *
             (file.progress ? file.progress->seconds_per_tick : file.identity.seconds_per_tick)} {
  if (file.alignments.empty()) return;
  const Alignment& first = file.alignments.front();
  const bool twice =
      file.alignments.size() > 1 && file.alignments.back().links.size() == first.links.size();
  times_aligned_ = twice ? 2 : 1;
  align(first, twice ? file.alignments.back() : first);
}

// Follows the links down from rank 0. A rate is taken from the two readings only if the nominal
// one does not explain them, since in a short run their errors would distort every duration.
void RankClock::align(const Alignment& first, const Alignment& last) {
  anchor_ = first.reference.ticks;
  scale_ = 1e9 * first.seconds_per_tick;
  double nanoseconds = 0;
  for (std::size_t i = 0; i < first.links.size(); ++i) {
    const Link& early = first.links[i];
    const Link& late = last.links[i];
    if (early.error == 0 && late.error == 0) continue;
    const double own = ticks_between(early.own_ticks, late.own_ticks);
    const double other = ticks_between(early.other_ticks, late.other_ticks);
    const double surplus = (other - own * early.other_ticks_per_own) * scale_;
    const bool drifts = own > 0 && other > 0 && 1e-9 * std::abs(surplus) > early.error + late.error;
    nanoseconds += ticks_between(anchor_, early.other_ticks) * scale_ + (drifts ? 0 : surplus / 2);
    error_ += std::max(early.error, late.error) + (drifts ? 0 : 1e-9 * std::abs(surplus) / 2);
    scale_ *= drifts ? other / own : early.other_ticks_per_own;
    anchor_ = early.own_ticks;
  }
  if (!std::isfinite(scale_ + error_)) throw Damage{"its clock's rate is out of range"};
  base_ = date_of(first.reference) + within_years(nanoseconds);
}

Nanoseconds RankClock::estimate(std::int64_t ticks) const {
  return base_ +
         within_years((ticks_between(anchor_, start_) + static_cast<double>(ticks)) * scale_);
}

void RankClock::delay_from(Nanoseconds estimate, Nanoseconds delay) {
  if (corrected(estimate) >= estimate + delay) return;
  auto later = std::next(delays_.insert_or_assign(estimate, delay).first);
  while (later != delays_.end() && later->second <= delay) later = delays_.erase(later);
}

}  // namespace flopwatch::impl::timeline
