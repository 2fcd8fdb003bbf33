#include "features/system/stage_usage.hpp"

#include <utility>

#include "profile/unknown.hpp"
#include "system/bounded_lock.hpp"
#include "system/host_guard.hpp"

namespace flopwatch::impl {

StageUsage::StageUsage(const Clock& clock, Probe probe, StageId stage)
    : clock_{clock}, probe_{probe}, state_{stage, clock.now(), probe()} {}

void StageUsage::State::pass_time(Ticks now) {
  const auto known = unread.find(stage);
  const Ticks ticks = elapsed(std::exchange(since, now), now);
  if (known != unread.end()) {
    known->second += ticks;
    return;
  }
  const HostGuard guard;
  unread[stage] = ticks;
}

void StageUsage::State::share_out(const kernel::Usage& now) {
  Ticks all = 0;
  for (const auto& [id, ticks] : unread) all += ticks;
  // A reading that has failed leaves its time to the next.
  if (all == 0 || (is_known(reading.main_no_core) && !is_known(now.main_no_core))) return;
  const kernel::Usage gain = now - std::exchange(reading, now);
  for (const auto& [id, ticks] : std::exchange(unread, {})) {
    const double part = static_cast<double>(ticks) / static_cast<double>(all);
    shares[id].cpu += part * gain.cpu;
    shares[id].no_core += part * gain.main_no_core;
  }
}

void StageUsage::enter(StageId stage) {
  constexpr double seconds_between_readings = 0.01;
  if (stage == state_.stage) return;
  const Ticks now = clock_.now();
  const std::lock_guard lock{mutex_};
  state_.pass_time(now);
  state_.stage = stage;
  if (now < next_reading_) return;
  const HostGuard guard;
  state_.share_out(probe_());
  if (const double tick = clock_.seconds_per_tick(); tick > 0)
    next_reading_ = now + static_cast<Ticks>(seconds_between_readings / tick);
}

std::optional<std::map<StageId, StageUsage::Share>> StageUsage::shares(
    const kernel::Usage& now) const {
  std::unique_lock lock = bounded_lock(mutex_);
  if (!lock) return std::nullopt;
  State state = state_;
  lock.unlock();
  state.pass_time(clock_.now());
  state.share_out(now);
  return state.shares;
}

}  // namespace flopwatch::impl
