#include "handlers/summary.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "handlers/thread_summary.hpp"

namespace flopwatch::impl {

struct Summary::Running {
  std::uint32_t slot;
  Ticks start;
  Ticks length;
  const Site* site;
};

Summary::Summary(const Logger& logger) : logger_{logger}, time_zero_{logger.clock().now()} {}
Summary::~Summary() = default;

Listener& Summary::listener(std::uint32_t slot) { return threads_.reach(slot, *this, slot); }

template <class Read>
Values Summary::over_all_threads(Read read) const {
  Values all;
  threads_.for_each([&](const Thread& thread) {
    Values values = read(thread);
    values.set(metric::thread_time, values[metric::time]);
    values.set(metric::threads, values[metric::count] > 0 ? 1 : 0);
    all.add_thread(values);
  });
  ticks_to_seconds(all, logger_.clock().seconds_per_tick());
  return all;
}

Values Summary::read_site(const Thread& thread, const Site& site,
                          std::vector<Running>* running) const {
  const Stopwatch* watch = thread.watch_for(site);
  if (watch == nullptr) return {};
  const bool with_others = thread.slot() == 0 && site.main_only && logger_.others_work();
  auto [values, open] = watch->read(logger_.clock(), with_others ? &logger_ : nullptr);
  if (open) {
    values.set(metric::open, 1);
    if (running != nullptr) running->push_back({thread.slot(), open->start, open->length, &site});
  }
  return std::move(values);
}

Values Summary::of_event(EventId event, StageId stage) const {
  const auto sites = logger_.sites().of(event, stage);
  Values all = over_all_threads([&](const Thread& thread) {
    Values values;
    for (const Site* site : sites) values.add(read_site(thread, *site, nullptr));
    return values;
  });
  if (stage != all_stages && !sites.empty()) all.add(logger_.sites().annotations(*sites.front()));
  return all;
}

Values Summary::of_stage(StageId stage) const {
  const Clock& clock = logger_.clock();
  Values values = over_all_threads([&](const Thread& one) { return one.read_stage(stage, clock); });

  // A main thread that has made no call since time zero has been in one stage all along.
  const bool main_is_silent = threads_.find(0) == nullptr && stage == logger_.main_thread_stage();
  if (main_is_silent || stage == all_stages) {
    const double seconds =
        static_cast<double>(elapsed(time_zero_, clock.now())) * clock.seconds_per_tick();
    values.set(metric::time, seconds);
    if (main_is_silent) {
      values.add(metric::thread_time, seconds);
      values.add(metric::count, 1);
      values.add(metric::threads, 1);
    }
  }
  return values;
}

std::vector<Values> Summary::of_event_by_thread(EventId event) const {
  const auto sites = logger_.sites().of(event, all_stages);
  std::vector<Values> by_slot;
  threads_.for_each([&](const Thread& thread) {
    by_slot.resize(thread.slot() + 1);
    for (const Site* site : sites) by_slot.back().add(read_site(thread, *site, nullptr));
    ticks_to_seconds(by_slot.back(), logger_.clock().seconds_per_tick());
  });
  return by_slot;
}

std::vector<Samples> Summary::of_gauge_by_thread(GaugeId gauge) const {
  std::vector<Samples> by_slot;
  threads_.for_each([&](const Thread& thread) {
    by_slot.resize(thread.slot() + 1);
    by_slot.back() = thread.read_gauge(gauge);
  });
  return by_slot;
}

void Summary::add_gauges(Profile& profile) const {
  const Names& gauges = logger_.registry().gauges;
  for (GaugeId id = 0; id < gauges.size(); ++id) {
    Samples all;
    for (const Samples& own : of_gauge_by_thread(id)) all.add(own);
    if (all.count > 0) profile.gauges.push_back({gauges[id].name, all});
  }
}

void Summary::count_object(const Object& object, StageId stage, std::int64_t ObjectCount::*field) {
  const HostGuard guard;
  const std::lock_guard lock{objects_mutex_};
  ++(objects_[{stage, object.group}].*field);
}

// Returns how many were created.
double Summary::add_object_counts(Profile& profile) const {
  const std::lock_guard lock{objects_mutex_};
  std::int64_t created = 0;
  for (const auto& [place, count] : objects_) {
    if (position(place.first) >= profile.stages.size()) continue;
    profile.stages[position(place.first)].objects.push_back(
        {logger_.registry().classes[place.second].name, count.created, count.destroyed});
    created += count.created;
  }
  return static_cast<double>(created);
}

// Parts are read before the wholes that hold them, so that a whole is never the smaller.
void Summary::contribute(Profile& profile, Rank rank) const {
  // What was registered after the profile's names were taken waits for the next snapshot.
  const auto cell = [&](Values values) {
    values.clear(profile.metrics.size());
    return Cell::of_rank(rank, std::move(values));
  };
  std::vector<Running> running;
  for (const Site* site : logger_.sites().all()) {
    if (position(site->event) >= profile.events.size()) continue;
    if (position(site->stage) >= profile.stages.size()) continue;
    Values values =
        over_all_threads([&](const Thread& thread) { return read_site(thread, *site, &running); });
    values.add(logger_.sites().annotations(*site));
    if (values[metric::count] == 0 && values[metric::annotated] == 0) continue;
    auto& events = profile.stages[position(site->stage)].events;
    events.emplace_hint(events.end(), position(site->event), cell(std::move(values)));
  }
  for (StageId id = 0; position(id) < profile.stages.size(); ++id) {
    Values values = of_stage(id);
    if (!values.empty()) profile.stages[position(id)].total = cell(std::move(values));
  }
  Values total = with_run_metrics(of_stage(all_stages));
  total.set(metric::objects, add_object_counts(profile));
  profile.total = cell(std::move(total));
  add_gauges(profile);

  std::stable_sort(running.begin(), running.end(), [](const Running& a, const Running& b) {
    return std::tie(a.slot, a.start) < std::tie(b.slot, b.start);
  });
  const double seconds_per_tick = logger_.clock().seconds_per_tick();
  for (const Running& call : running) {
    profile.open_events.push_back({rank, static_cast<std::int32_t>(call.slot),
                                   profile.stages[position(call.site->stage)].name,
                                   profile.events[position(call.site->event)].name,
                                   static_cast<double>(call.length) * seconds_per_tick});
  }
}

}  // namespace flopwatch::impl
