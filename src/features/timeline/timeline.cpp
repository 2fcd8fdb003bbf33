#include "features/timeline/timeline.hpp"

#include <algorithm>

#include "features/timeline/thread_timeline.hpp"

namespace flopwatch::impl {

Timeline::Timeline(const Logger& logger, FutexEvent& wake)
    : logger_{logger}, clock_{logger.clock()}, start_{clock_.now()}, channel_{wake} {}
Timeline::~Timeline() = default;

Subscriptions Timeline::subscribe(Recorder& thread) {
  ThreadTimeline& own = threads_.reach(thread.slot(), *this, thread.slot(), thread.keep_totals());
  Subscriptions wanted;
  wanted.calls = wanted.mpi_calls = wanted.stages = {&own};
  wanted.stage_changes = {[&own] { own.note_change_of_stage(); }};
  wanted.gauges = {[&own](GaugeId gauge, double value) { own.add_sample(gauge, value); }};
  wanted.transfers = {[&own](Transfer& transfer, Ticks entered, Ticks now) {
    transfer.ticket = own.add_transfer(transfer, entered, now);
  }};
  return wanted;
}

void Timeline::contribute(Profile& profile, Rank /*rank*/) const {
  if (profile.ranks() == 0) return;
  const timeline::Progress so_far = progress();
  Values values;
  values.set(metric::timeline_wait, so_far.seconds_waited);
  values.set(metric::timeline_dropped,
             static_cast<double>(so_far.dropped_calls + so_far.dropped_messages));
  profile.total.add(values);
}

void Timeline::switch_on(bool on) {
  if (is_on_.exchange(on) != on) ++version_;
}

void Timeline::choose_stages(const std::vector<std::string>& names) {
  std::set<std::string> chosen{names.begin(), names.end()};
  const std::lock_guard lock{mutex_};
  if (chosen == chosen_stages_) return;
  main_is_in_chosen_stage_ = chosen.empty();
  stages_not_seen_ = chosen_stages_ = std::move(chosen);
  ++version_;
}

std::set<std::string> Timeline::stages_not_seen() const {
  const std::lock_guard lock{mutex_};
  return stages_not_seen_;
}

bool Timeline::is_chosen(StageId stage) {
  const std::string& name = logger_.registry().stages[stage].name;
  const std::lock_guard lock{mutex_};
  stages_not_seen_.erase(name);
  return chosen_stages_.empty() || chosen_stages_.contains(name);
}

// A thread that records faster than this writes must not keep the others waiting.
void Timeline::drain(bool all, const Write& write) {
  threads_.for_each([&](const ThreadTimeline& thread) {
    BlockRing& ring = thread.ring();
    const auto write_piece = [&](std::string_view records) { write(thread.slot(), records); };
    for (std::size_t block = 0; block <= BlockRing::blocks && ring.take(all, write_piece); ++block)
      channel_.block_emptied.notify();
  });
}

bool Timeline::has_reached_limit() const {
  bool reached = false;
  threads_.for_each([&](const ThreadTimeline& thread) { reached |= thread.has_dropped_any(); });
  return reached && !is_broken();
}

void Timeline::break_off() {
  channel_.is_broken = true;
  ++version_;
  channel_.block_emptied.notify();
}

timeline::Progress Timeline::progress() const {
  timeline::Progress progress{clock_.now(), clock_.seconds_per_tick()};
  threads_.for_each([&](const ThreadTimeline& thread) { thread.add_to(progress); });
  return progress;
}

}  // namespace flopwatch::impl
