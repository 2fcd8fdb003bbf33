#include "record/time_estimate.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "record/coarse_clock.hpp"

namespace flopwatch::impl {

// The best of a few batches, since any one can be interrupted. A processor overlaps a reading with
// the work around it, by an amount that depends on that work.
TimingTerms TimingTerms::measured(const Clock& clock, double share) {
  constexpr int repeats = 64;
  Ticks best = std::numeric_limits<Ticks>::max();
  for (int batch = 0; batch < 8; ++batch) {
    const Ticks start = clock.now();
    for (int i = 1; i < repeats; ++i) clock.now();
    best = std::min(best, elapsed(start, clock.now()));
  }
  const double read = static_cast<double>(best) / repeats;
  const double period =
      CoarseClock::mean_period_in_seconds / std::max(clock.seconds_per_tick(), 1e-12);
  return {share, read, read, period};
}

// However much counting takes, one call in a hundred is timed. Of the tiniest it is fewer, since a
// period has plenty of them.
double TimingTerms::chance_for(double calls_per_tick, double allowed, double earlier) const {
  constexpr double plenty = 128;
  const double least = std::clamp(plenty / (calls_per_tick * period + 1), 0.001, 0.01);
  const double affordable =
      calls_per_tick * exact_cost() <= allowed ? 1 : allowed / (calls_per_tick * sample_cost());
  const double chance = std::max(std::min(affordable, 2 * earlier), least);
  return chance * sample_cost() < exact_cost() ? chance : 1;
}

// The generator is SplitMix64.
std::int32_t TimeEstimate::draw_gap(double chance, std::uint64_t& random_state) {
  std::uint64_t bits = random_state += 0x9e37'79b9'7f4a'7c15U;
  bits = (bits ^ bits >> 30) * 0xbf58'476d'1ce4'e5b9U;
  bits = (bits ^ bits >> 27) * 0x94d0'49bb'1331'11ebU;
  const float uniform = static_cast<float>(((bits ^ bits >> 31) >> 40) + 1) * 0x1p-24F;
  return static_cast<std::int32_t>(std::log2(uniform) / std::log2(static_cast<float>(1 - chance)));
}

TimeEstimate::Sample TimeEstimate::add_sample(Ticks measured, double chance, double assumed,
                                              const TimingTerms& terms) {
  const Sample sample{
      std::min(static_cast<double>(measured) - terms.clock_read, cutoff(chance, terms)),
      1 / chance - 1};
  const double surprise = sample.ticks - assumed;
  variance_.add(sample.weight * (sample.weight + 1) * surprise * surprise);
  return sample;
}

// A call that met one tick may have been far shorter than a period. Of a longer one, only the two
// ends are uncertain.
Ticks TimeEstimate::add_long_call(Ticks at_begin, Ticks first_tick, Ticks near_end,
                                  const TimingTerms& terms) {
  if (near_end < first_tick) return 0;
  const auto first = static_cast<double>(elapsed(at_begin, first_tick));
  variance_.add(near_end == first_tick ? first * first
                                       : (first * first + terms.period * terms.period) / 6);
  return elapsed(at_begin, near_end);
}

// Rare calls come as Poisson's do: with none seen, three may have been expected.
double TimeEstimate::error(std::uint64_t untimed_calls) const {
  if (untimed_calls == 0) return 0;
  const double unseen = unseen_.get();
  return 2 * std::sqrt(variance_.get() + unseen * unseen) + unseen +
         doubt_.get() * static_cast<double>(untimed_calls);
}

}  // namespace flopwatch::impl
