#include "record/logger.hpp"

#include <algorithm>
#include <utility>

namespace flopwatch::impl {

Logger::Logger(const Registry& registry, const Clock& clock, MisuseLog::Warn warn)
    : registry_{registry},
      clock_{clock},
      settings_{std::make_shared<Settings>()},
      misuses_{std::move(warn)},
      sites_{registry} {
  current_settings_ = settings_.get();
  threads_.reach(0, *this, 0U, nullptr);
}

NodeTallies& Logger::reserve_tallies() {
  const std::lock_guard lock{mutex_};
  tallies_.reserve();
  return tallies_;
}

Recorder& Logger::thread(std::uint32_t slot) {
  const std::lock_guard lock{mutex_};
  return *threads_.own(slot);
}

Recorder& Logger::admit_thread() {
  const std::lock_guard lock{mutex_};
  const std::uint32_t slot =
      free_slots_.empty() ? threads_.size() : free_slots_.extract(free_slots_.begin()).value();
  return threads_.reach(slot, *this, slot, threads_.own(0));
}

void Logger::release_thread(Recorder& recorder) {
  if (recorder.slot() == 0) return;
  recorder.updated().vacate();
  const std::lock_guard lock{mutex_};
  free_slots_.insert(recorder.slot());
}

template <class Change>
void Logger::change_settings(Change change) {
  const std::lock_guard lock{mutex_};
  auto next = std::make_shared<Settings>(*settings_);
  change(*next);
  next->observers = observers_among(next->handlers);
  current_settings_ = next.get();
  settings_ = std::move(next);
  invalidate_threads();
}

void Logger::invalidate_threads(std::uint32_t from_slot) const {
  for_each_thread([=](const Recorder& thread) {
    if (thread.slot() >= from_slot) thread.invalidate();
  });
}

const Observers* Logger::observers_among(std::vector<std::shared_ptr<Handler>> handlers) {
  using Reads = Handler::Reads;
  std::erase_if(handlers, [](const auto& handler) { return handler->reads() == Reads::nothing; });
  if (handlers.empty()) return nullptr;
  std::sort(handlers.begin(), handlers.end());
  const bool read_paths = std::ranges::any_of(
      handlers, [](const auto& handler) { return handler->reads() == Reads::paths; });
  const std::lock_guard lock{mutex_};
  return &observers_.try_emplace(handlers, Observers{handlers, read_paths}).first->second;
}

Status Logger::start(const std::shared_ptr<Handler>& handler) {
  Status status = FLOPWATCH_OK;
  change_settings([&](Settings& settings) {
    auto& handlers = settings.handlers;
    if (std::count(handlers.begin(), handlers.end(), handler) > 0) return;
    if (handlers.size() == max_handlers) {
      status = FLOPWATCH_OVER_LIMIT;
      return;
    }
    handlers.push_back(handler);
    settings.since = clock_.now();
  });
  return status;
}

void Logger::stop(const std::shared_ptr<Handler>& handler) {
  change_settings([&](Settings& settings) {
    if (std::erase(settings.handlers, handler) > 0) settings.since = clock_.now();
  });
}

void Logger::switch_stage(StageId stage, bool on, bool reset_events) {
  change_settings([&](Settings& settings) {
    sites_.switch_stage(stage, on, reset_events);
    if (settings.active[stage] != on) settings.since = clock_.now();
    settings.active.set(stage, on);
  });
}

void Logger::show_stage(StageId stage, bool visible) {
  change_settings([&](Settings& settings) { settings.visible.set(stage, visible); });
}

Status Logger::pause(bool pausing) {
  bool unmatched = false;
  change_settings([&](Settings& settings) {
    unmatched = !pausing && settings.pauses == 0;
    if (unmatched) return;
    settings.pauses += pausing ? 1 : -1;
    if (settings.pauses == (pausing ? 1 : 0)) settings.since = clock_.now();
  });
  return unmatched
             ? misuses_.report(FLOPWATCH_UNMATCHED, "a resume came with no pause; it was ignored")
             : FLOPWATCH_OK;
}

void Logger::synchronise(bool on) {
  change_settings([on](Settings& settings) { settings.synchronises = on; });
}

void Logger::limit_timing(const TimingTerms& terms) {
  if (terms.share > 0) has_limited_timing_ = true;
  change_settings([&](Settings& settings) { settings.timing = terms; });
}

// A thread hears of it through the word that each of its calls tests anyway.
void Logger::tick() {
  const Ticks now = clock_.now();
  const Ticks before = coarse_clock_.tick(now);
  for_each_thread([=](const Recorder& thread) {
    if (thread.tree().budget().note_tick(before, now)) thread.invalidate();
  });
}

void Logger::close() {
  closed_ = true;
  invalidate_threads();
}

std::shared_ptr<const Settings> Logger::settings() const {
  const std::lock_guard lock{mutex_};
  return settings_;
}

void Logger::announce_main_stage(StageId stage) {
  if (main_thread_stage() == stage) return;
  main_thread_stage_ = stage;
  invalidate_threads(1);
}

void Logger::offer_stray_end(const StrayEnd& end) {
  constexpr std::size_t most_kept = 4096;
  if (threads_.size() == 1) return;
  const std::lock_guard lock{mutex_};
  untaken_ends_.emplace(stray_ends_, end);
  if (untaken_ends_.size() > most_kept) untaken_ends_.erase(untaken_ends_.begin());
  ++stray_ends_;
  invalidate_threads();
}

std::optional<Ticks> Logger::take_stray_end(EventId event, std::uint32_t slot, std::uint64_t seen) {
  const std::lock_guard lock{mutex_};
  const auto found = std::find_if(
      untaken_ends_.lower_bound(seen), untaken_ends_.end(),
      [=](const auto& end) { return end.second.event == event && end.second.slot != slot; });
  if (found == untaken_ends_.end()) return std::nullopt;
  return untaken_ends_.extract(found).mapped().when;
}

Profile Logger::snapshot(Rank rank, const std::vector<std::shared_ptr<Handler>>& handlers) const {
  const auto current = settings();
  Profile profile;
  profile.run.clock = clock_.source().name;
  profile.run.synchronised = current->synchronises;
  profile.run.overhead_budget = 100 * current->timing.share;
  profile.metrics = standard_metrics();
  for (MetricId id = metric::timed_calls; id <= metric::io_time_error; ++id)
    profile.metrics[id].known = has_limited_timing_;
  for (CounterId id = 0, count = registry_.counters.size(); id < count; ++id) {
    const Names::Entry& counter = registry_.counters[id];
    profile.metrics.push_back({counter.name, counter.unit});
  }
  profile.events.reserve(position(registry_.events.size()));
  for (EventId id = 0, count = registry_.events.size(); id < count; ++id) {
    const Names::Entry& event = registry_.events[id];
    profile.events.push_back(
        {event.name, event.group == no_id ? "" : registry_.classes[event.group].name});
  }
  for (StageId id = 0, count = registry_.stages.size(); id < count; ++id) {
    profile.stages.push_back({registry_.stages[id].name, current->visible[id], {}, {}, {}});
  }
  profile.misuses = misuses_.snapshot(rank);
  for (const auto& handler : handlers) handler->contribute(profile, rank);
  for (const auto& handler : handlers) handler->conclude(profile, rank);
  return profile;
}

}  // namespace flopwatch::impl
