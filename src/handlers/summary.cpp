#include "handlers/summary.hpp"

#include <algorithm>
#include <utility>

namespace flopwatch::impl {
namespace {

void add_thread(Values& of_rank, Values of_thread) {
  of_thread.set(metric::thread_time, of_thread[metric::time]);
  of_thread.set(metric::threads, of_thread[metric::count] > 0 ? 1 : 0);
  if (of_rank.empty()) {
    of_rank = std::move(of_thread);
  } else {
    of_rank.add_thread(of_thread);
  }
}

void add_node(Values& row, const TreeReading& reading, std::uint32_t entry) {
  const Node& node = *reading.entries()[entry].node;
  row.add(reading.entries()[entry].values);
  if (node.label.row->main_only && !node.label.is_mpi()) reading.add_work_of_others(entry, row);
  if (node.is_open()) row.add(metric::open, 1);
}

}  // namespace

Subscriptions Summary::subscribe(Recorder& thread) {
  ThreadSummary& own = threads_.reach(thread.slot(), thread);
  Subscriptions wanted;
  wanted.stages = {&own};
  wanted.syncs = {[&own](const Call& wait, Ticks now) { own.add_sync(wait, now); }};
  wanted.gauges = {[&own](GaugeId gauge, double value) { own.add_sample(gauge, value); }};
  wanted.objects = {[this](const Object& object, bool is_created, StageId stage, Ticks /*now*/) {
    const HostGuard guard;
    const std::lock_guard lock{objects_mutex_};
    ObjectCount& count = objects_[{stage, object.group}];
    ++(is_created ? count.created : count.destroyed);
  }};
  return wanted;
}

// ---- Events ----

bool Summary::counts(const Node& node) const {
  const Site* const row = node.label.counted_row();
  if (row == nullptr || !node.label.is_seen_by(*this)) return false;
  for (const Node* outer = node.is_recursive ? node.parent : nullptr; outer != nullptr;
       outer = outer->parent) {
    if (outer->label.counted_row() == row && outer->label.is_seen_by(*this)) return false;
  }
  return true;
}

Values Summary::read_rows(const Recorder& thread, const std::vector<const Site*>& sites) const {
  const ThreadSummary* const own = threads_.find(thread.slot());
  const CallTree& tree = thread.tree();
  const WorkOfOthers of_others = work_of_others_for(thread);
  Values values;
  for (const Site* site : sites) {
    for (std::uint32_t number = tree.first_of_row(*site); number != no_node;
         number = tree[number].next_of_row) {
      if (!counts(tree[number])) continue;
      TreeReading reading{thread, tree[number]};
      reading.add_up(of_others);
      add_node(values, reading, 0);
    }
    if (own != nullptr) values.add(metric::sync_time, own->sync_ticks(*site));
  }
  return values;
}

Values Summary::of_event(EventId event, StageId stage) const {
  const auto sites = logger_.sites().of(event, stage);
  Values all;
  logger_.for_each_thread(
      [&](const Recorder& thread) { add_thread(all, read_rows(thread, sites)); });
  ticks_to_seconds(all, logger_.clock().seconds_per_tick());
  if (stage != all_stages && !sites.empty()) all.add(logger_.sites().annotations(*sites.front()));
  return all;
}

std::vector<Values> Summary::of_event_by_thread(EventId event) const {
  const auto sites = logger_.sites().of(event, all_stages);
  std::vector<Values> by_slot;
  logger_.for_each_thread([&](const Recorder& thread) {
    if (threads_.find(thread.slot()) == nullptr) return;
    by_slot.resize(thread.slot() + 1);
    by_slot.back() = read_rows(thread, sites);
    ticks_to_seconds(by_slot.back(), logger_.clock().seconds_per_tick());
  });
  return by_slot;
}

// `of_rank` is by the number of the site. Later sites wait for the next snapshot.
void Summary::add_rows(const Recorder& thread, const TreeReading& reading,
                       const std::vector<const Site*>& sites, std::vector<Values>& of_rank) const {
  std::vector<Values> rows(sites.size());
  for (std::uint32_t entry = 0; entry < reading.entries().size(); ++entry) {
    const Node& node = *reading.entries()[entry].node;
    if (counts(node) && node.label.row->number < rows.size())
      add_node(rows[node.label.row->number], reading, entry);
  }
  const ThreadSummary& own = *threads_.find(thread.slot());
  for (const Site* site : sites) {
    Values& row = rows[site->number];
    row.add(metric::sync_time, own.sync_ticks(*site));
    if (!row.empty()) add_thread(of_rank[site->number], std::move(row));
  }
}

void Summary::add_open_events(const Recorder& thread, const TreeReading& reading, Profile& profile,
                              Rank rank) const {
  std::vector<std::pair<Ticks, const Site*>> open;
  for (const TreeReading::Entry& entry : reading.entries()) {
    if (entry.node->is_open() && counts(*entry.node))
      open.emplace_back(entry.node->start.get(), entry.node->label.row);
  }
  std::ranges::stable_sort(open, {}, [](const auto& call) { return call.first; });
  const Clock& clock = logger_.clock();
  const Registry& names = logger_.registry();
  for (const auto& [start, row] : open) {
    profile.open_events.push_back(
        {rank, static_cast<std::int32_t>(thread.slot()), names.stages[row->stage].name,
         names.events[row->event].name,
         static_cast<double>(elapsed(start, clock.now())) * clock.seconds_per_tick()});
  }
}

// ---- Stages ----

// A thread that only follows the main thread's stage adds its work to that, but not its time.
void Summary::add_stages(const Recorder& thread, const TreeReading& reading,
                         ByStage& of_rank) const {
  const auto& entries = reading.entries();
  std::vector<const NodeLabel*> stage_of(entries.size());  // null if this handler was not running
  ByStage stages;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const NodeLabel& label = entries[i].node->label;
    const bool is_seen = entries[i].parent != no_node
                             ? stage_of[entries[i].parent] != nullptr
                             : label.role == NodeRole::root && label.is_seen_by(*this);
    if (!is_seen) continue;
    stage_of[i] = label.sets_stage() ? &label : stage_of[entries[i].parent];
    const bool only_follows = thread.slot() != 0 && stage_of[i]->role == NodeRole::root;
    Values& sums = stages[stage_of[i]->credited];
    entries[i].values.for_each([&](MetricId id, double value) {
      if (!is_of_calls_alone(id) && !(only_follows && is_recorded_in_ticks(id)))
        sums.add(id, value);
    });
  }
  const ThreadSummary& own = *threads_.find(thread.slot());
  for (StageId stage = 0; stage < logger_.registry().stages.size(); ++stage) {
    if (own.pushes(stage) > 0) stages[stage].set(metric::count, own.pushes(stage));
  }

  Values total;
  for (auto& [stage, values] : stages) {
    total.add(values);
    add_thread(of_rank[stage], std::move(values));
  }
  add_thread(of_rank[all_stages], std::move(total));
}

Values Summary::finish_stage(StageId stage, Values values, Ticks now) const {
  const Clock& clock = logger_.clock();
  ticks_to_seconds(values, clock.seconds_per_tick());

  // A main thread that has made no call since time zero has been in one stage all along.
  const bool main_is_silent = threads_.find(0) == nullptr && stage == logger_.main_thread_stage();
  if (main_is_silent || stage == all_stages) {
    const double seconds = static_cast<double>(elapsed(time_zero_, now)) * clock.seconds_per_tick();
    values.set(metric::time, seconds);
    if (main_is_silent) {
      values.add(metric::thread_time, seconds);
      values.add(metric::count, 1);
      values.add(metric::threads, 1);
    }
  }
  return values;
}

Values Summary::of_stage(StageId stage) const {
  ByStage stages;
  logger_.for_each_thread([&](const Recorder& thread) {
    if (threads_.find(thread.slot()) != nullptr) add_stages(thread, TreeReading{thread}, stages);
  });
  return finish_stage(stage, std::move(stages[stage]), logger_.clock().now());
}

// ---- The rest ----

std::vector<Samples> Summary::of_gauge_by_thread(GaugeId gauge) const {
  std::vector<Samples> by_slot;
  logger_.for_each_thread([&](const Recorder& thread) {
    const ThreadSummary* const own = threads_.find(thread.slot());
    if (own == nullptr) return;
    by_slot.resize(thread.slot() + 1);
    by_slot.back() = own->samples(gauge);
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

void Summary::contribute(Profile& profile, Rank rank) const {
  const std::vector<const Site*> sites = logger_.sites().all();
  std::vector<Values> rows(sites.size());
  ByStage stages;
  Ticks now = logger_.clock().now();
  logger_.for_each_thread([&](const Recorder& thread) {
    if (threads_.find(thread.slot()) == nullptr) return;
    TreeReading reading{thread};
    if (thread.slot() == 0) now = logger_.clock().now();  // so that its stages add up to the run
    add_stages(thread, reading, stages);
    reading.add_up(work_of_others_for(thread));
    add_rows(thread, reading, sites, rows);
    add_open_events(thread, reading, profile, rank);
  });
  Values total = with_run_metrics(finish_stage(all_stages, std::move(stages[all_stages]), now));
  total.set(metric::objects, add_object_counts(profile));
  profile.total = cell_for(profile, rank, std::move(total));
  for (StageId id = 0; position(id) < profile.stages.size(); ++id) {
    Values values = finish_stage(id, std::move(stages[id]), now);
    if (!values.empty())
      profile.stages[position(id)].total = cell_for(profile, rank, std::move(values));
  }

  const double seconds_per_tick = logger_.clock().seconds_per_tick();
  for (const Site* site : sites) {
    if (position(site->event) >= profile.events.size()) continue;
    if (position(site->stage) >= profile.stages.size()) continue;
    Values values = std::move(rows[site->number]);
    ticks_to_seconds(values, seconds_per_tick);
    values.add(logger_.sites().annotations(*site));
    if (values[metric::count] == 0 && values[metric::annotated] == 0) continue;
    auto& events = profile.stages[position(site->stage)].events;
    events.emplace_hint(events.end(), position(site->event),
                        cell_for(profile, rank, std::move(values)));
  }
  add_gauges(profile);
}

}  // namespace flopwatch::impl
