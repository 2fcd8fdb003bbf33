#include "features/steps/collective_pattern.hpp"

#include <algorithm>
#include <vector>

#include "runtime/boundary.hpp"

namespace flopwatch::impl::over_time {

CollectivePattern::CollectivePattern(std::mutex& mutex, const Recorder& thread, Ticks start)
    : mutex_{mutex}, thread_{thread}, start_{start} {
  cache_.fill(&no_site_);
}

[[gnu::always_inline]] inline void CollectivePattern::add_call(CallSite& site, Ticks now) noexcept {
  ++all_calls_;
  if (Ticks ticks = 0; site.timer.end_step(now, ticks)) [[unlikely]] {
    keep(site, ticks);
  }
}

void CollectivePattern::add_call(std::uintptr_t call_site, Ticks now) noexcept {
  CallSite& site = *cache_[place_of(call_site)];
  if (site.number != call_site) [[unlikely]] {
    return add_uncached_call(call_site, now);
  }
  add_call(site, now);
}

// A program whose stack has another depth at each call makes new places without end. Those are
// left out after a while, so that they cost no more than a search.
[[gnu::noinline]] void CollectivePattern::add_uncached_call(std::uintptr_t call_site,
                                                            Ticks now) noexcept {
  const auto known = sites_.find(call_site);
  CallSite* site = known != sites_.end() ? &known->second : nullptr;
  if (site == nullptr && ++new_sites_ <= 16 * max_sites)
    guarded([&] { site = add_site(call_site, now); });
  if (site != nullptr) add_call(*(cache_[place_of(call_site)] = site), now);
}

// Its step 0 begins with the previous collective. The call's own time is left out, since a first
// one makes connections, and waits for ranks that started later.
CollectivePattern::CallSite* CollectivePattern::add_site(std::uintptr_t call_site, Ticks now) {
  const std::lock_guard lock{mutex_};
  if (sites_.size() == max_sites) forget_stale_sites();
  Ticks start = start_;
  for (const auto& [number, site] : sites_) start = std::max(start, site.timer.last_end());
  start = std::min(start + elapsed(thread_.latest_entry_to_mpi(), now), now);
  const CallSite site{{mutex_, start}, call_site, thread_.latest_mpi_function()->name};
  return &sites_.emplace(call_site, site).first->second;
}

// The older half goes, apart from those that have repeated for longer than they have been idle.
void CollectivePattern::forget_stale_sites() {
  std::vector<std::pair<Ticks, std::uintptr_t>> by_expiry;
  by_expiry.reserve(sites_.size());
  for (const auto& [number, site] : sites_)
    by_expiry.emplace_back(site.timer.last_end() + site.timer.ticks_after_first(), number);
  std::ranges::sort(by_expiry);
  for (const auto& [expiry, number] : std::span{by_expiry}.first(max_sites / 2))
    sites_.erase(number);
  cache_.fill(&no_site_);
}

[[gnu::noinline]] void CollectivePattern::keep(CallSite& site, Ticks ticks) const noexcept {
  site.timer.keep(ticks);
  const std::uint64_t calls = site.timer.count();
  const std::uint64_t period = (all_calls_ - std::exchange(site.all_at_check, all_calls_)) /
                               (calls - std::exchange(site.calls_at_check, calls));
  site.checks.add(1);
  if (std::exchange(site.period, period) == period) site.repeats.add(1);
}

// Of the places that are called through most of the run, the rarest is in the outermost loop. If it
// comes once in a fixed, large number of another's calls, it is taken for a checkpoint.
const CollectivePattern::CallSite* CollectivePattern::site_that_ends_steps(Ticks now) const {
  constexpr std::uint64_t fewest_steps = 8;
  constexpr std::uint64_t steps_between_checkpoints = 10;
  Ticks longest = 0;
  for (const auto& [number, site] : sites_) {
    if (site.timer.count() >= fewest_steps)
      longest = std::max(longest, site.timer.ticks_after_first());
  }
  if (longest == 0 || longest < elapsed(start_, now) / 10) return nullptr;

  // Among equally frequent ones, the last in the loop comes first.
  std::vector<std::tuple<std::uint64_t, Ticks, const CallSite*>> by_calls;
  for (const auto& [number, site] : sites_) {
    if (site.timer.count() >= fewest_steps && site.timer.ticks_after_first() >= longest / 3 * 2)
      by_calls.emplace_back(site.timer.count(), -site.timer.start(), &site);
  }
  std::ranges::sort(by_calls);
  const CallSite* chosen = std::get<2>(by_calls.front());
  for (const auto& [calls, order, site] : by_calls) {
    const bool is_periodic = 2 * chosen->repeats.get() > chosen->checks.get();
    if (is_periodic && calls >= steps_between_checkpoints * (chosen->timer.count() - 1))
      chosen = site;
  }
  return chosen;
}

}  // namespace flopwatch::impl::over_time
