// Threads that wait for each other, or have nothing to do.
#include "analysis/rules.hpp"

#include <algorithm>
#include <numeric>

#include "profile/formatted.hpp"
#include "profile/printable.hpp"

namespace flopwatch::impl::rules {
namespace {

// The others may only be waiting with it for other ranks.
bool is_held_up_by_mpi(const ParallelRegion& region) {
  return region.calls_mpi &&
         std::ranges::max_element(region.work_by_thread) == region.work_by_thread.begin();
}

// What all regions lose in one way, as a mean over ranks, and the one that loses most.
struct RegionLoss {
  template <class Loss>
  RegionLoss(const Profile& profile, Loss loss) {
    for (const ParallelRegion& region : profile.regions) {
      if (is_held_up_by_mpi(region)) continue;
      seconds += loss(region) / profile.ranks();
      if (!region.name.empty() && (worst == nullptr || loss(region) > loss(*worst)))
        worst = &region;
    }
  }

  double seconds = 0;
  const ParallelRegion* worst = nullptr;
};

Finding region_finding(const RunContext& context, const ParallelRegion& region, Finding finding) {
  context.locate(finding, metric::parallel_time);
  finding.function = region.function;
  return finding;
}

Result uneven_region(const RunContext& context) {
  const RegionLoss loss{context.profile, [](const ParallelRegion& region) {
                          const bool is_uneven = region.longest_work > 1.2 * region.mean_work;
                          return is_uneven ? region.longest_work - region.mean_work : 0;
                        }};
  if (loss.worst == nullptr || !(loss.seconds > 0.05 * run_seconds(context.profile)))
    return std::nullopt;
  const ParallelRegion& region = *loss.worst;
  const auto& works = region.work_by_thread;
  const auto busiest = std::ranges::max_element(works);
  const bool is_always_one = busiest != works.end() && *busiest > 0.9 * region.longest_work;
  return region_finding(context, region,
                        {loss.seconds,
                         formatted("The {} threads of the parallel region {} have unequal work.",
                                   region.threads, quote(region.name)),
                         formatted("{} works for {}, and the threads on average for {}.",
                                   is_always_one ? formatted("Thread {}", busiest - works.begin())
                                                 : "The busiest thread of each call",
                                   say::duration(region.longest_work / region.ranks),
                                   say::duration(region.mean_work / region.ranks)),
                         "Share the iterations out by what they cost, as with schedule(dynamic) or "
                         "schedule(guided), and keep work that only one thread does short."});
}

double excess_of_busiest_thread(const Row& event) {
  const double threads = event.mean(metric::threads);
  const double mean = event[metric::thread_time].sum / event[metric::threads].sum;
  const double busiest = event.mean(metric::time);
  return threads >= 2 && !event.is_mpi_call() && busiest > 1.5 * mean ? busiest - mean : 0;
}

Result uneven_event(const RunContext& context) {
  std::vector<Row> events;
  for (const StageContext& stage : context.stages)
    events.insert(events.end(), stage.large.begin(), stage.large.end());
  const Row* const event = innermost_of_the_worst(events, excess_of_busiest_thread);
  if (event == nullptr || !(excess_of_busiest_thread(*event) > 0.05 * run_seconds(context.profile)))
    return std::nullopt;
  return finding_in(
      *event, excess_of_busiest_thread(*event),
      formatted("Threads take unequal times in {}.", say::place(*event)),
      formatted("The busiest of {} threads takes {}, and all of them together {}.",
                say::number(event->mean(metric::threads)), say::duration(event->mean(metric::time)),
                say::duration(event->mean(metric::thread_time))),
      "Give the threads equal work, or let them take small pieces from a common queue.");
}

// An event tells more of the place, and a region more of the threads.
Result uneven_threads(const RunContext& context) {
  Result of_event = uneven_event(context);
  Result of_region = uneven_region(context);
  if (!of_region || (of_event && of_event->seconds > 2 * of_region->seconds)) return of_event;
  if (of_event && of_event->seconds > of_region->seconds / 2) {
    of_region->stage = of_event->stage;
    of_region->event = of_event->event;
  }
  return of_region;
}

Result thread_barriers(const RunContext& context) {
  const RegionLoss loss{context.profile, [](const ParallelRegion& region) {
                          return region.seconds - region.longest_work;
                        }};
  if (loss.worst == nullptr || !(loss.seconds > 0.15 * run_seconds(context.profile)))
    return std::nullopt;
  const ParallelRegion& region = *loss.worst;
  const bool is_short = region.seconds < 100e-6 * region.calls;
  return region_finding(
      context, region,
      {loss.seconds,
       formatted(fmt::runtime(is_short ? "The parallel region {} is too short for its threads."
                                       : "Threads wait in the barriers of the parallel region {}."),
                 quote(region.name)),
       formatted("A call takes {}, of which even its busiest thread works for only {}.",
                 say::duration(region.seconds / region.calls),
                 say::duration(region.longest_work / region.calls)),
       is_short ? "Make an outer loop the parallel one, or run small cases on one thread, as with "
                  "an if clause."
                : "Even out the work between its barriers, and take out those that are not needed, "
                  "as with nowait."});
}

// How often a stack enters OpenMP's runtime: once for a region, and again for a call from its body.
int regions_around(const Stacks& stacks, const StackNode& innermost) {
  int entries = 0;
  bool was_in_runtime = false;
  for (const StackNode* node = &innermost;; node = &stacks.nodes[node->parent]) {
    const bool is_in_it = is_openmp_runtime(library_of(stacks, *node));
    entries += is_in_it && !was_in_runtime ? 1 : 0;
    was_in_runtime = is_in_it;
    if (node->parent == no_position) return entries;
  }
}

bool is_in_runtime(const Stacks& stacks, const StackNode& node) {
  const StackNode* const frame = &telling_frame(stacks, node);
  for (const StackNode* each = &node; each != frame; each = &stacks.nodes[each->parent]) {
    if (is_openmp_runtime(library_of(stacks, *each))) return true;
  }
  return false;
}

// Otherwise more work for them would save nothing.
bool have_own_cores(const Profile& profile, double threads) {
  return std::ranges::none_of(profile.hosts, [=](const Host& host) {
    const auto cpus = static_cast<double>(count_of_cpus(host.cpus));
    return cpus > 0 && host.ranks * threads > 1.25 * cpus;
  });
}

Result idle_threads(const RunContext& context) {
  double seconds = 0;
  double thread_seconds = 0;
  for (const ParallelRegion& region : context.profile.regions) {
    if (region.threads == 1) continue;
    seconds += region.seconds;
    thread_seconds += region.seconds * region.threads;
  }
  const double in_regions = seconds / context.profile.ranks();
  const double threads = thread_seconds / seconds;
  const double serial = seconds_of(context.account, part::compute) +
                        seconds_of(context.account, part::thread_wait) - in_regions;
  if (!(in_regions > 0) || !have_own_cores(context.profile, threads) ||
      !(serial > std::max(0.1, 0.25 * run_seconds(context.profile))))
    return std::nullopt;
  Finding finding{
      serial * (1 - 1 / threads), "All threads but one are idle between the parallel regions.",
      formatted("The main thread computes alone for {}, and regions of {} threads take {}.",
                say::duration(serial), say::number(threads), say::duration(in_regions)),
      "Make the longest of the other functions parallel too, or use more ranks with fewer threads "
      "each."};
  std::vector<CodePlace> places = places_of(context.profile.stacks, [&](const StackNode& node) {
    const Stacks& stacks = context.profile.stacks;
    return stacks.scope_of(node).kind != ScopeKind::mpi && regions_around(stacks, node) == 0
               ? node.own.seconds
               : 0;
  });
  place_in(finding, places);
  return finding;
}

// GCC's runtime has no names for its waits, so they are told by being called from a region's body.
// Barriers there are measured, and are taken off.
Result lock_contention(const RunContext& context) {
  const Stacks& stacks = context.profile.stacks;
  if (std::ranges::any_of(context.profile.regions, &ParallelRegion::has_tasks)) return std::nullopt;
  const auto seconds_in = [&](auto fits) {
    return places_of(stacks,
                     [&](const StackNode& node) { return fits(node) ? node.own.seconds : 0; });
  };
  const auto sum = [](const std::vector<CodePlace>& places) {
    return std::accumulate(places.begin(), places.end(), 0.0,
                           [](double all, const CodePlace& each) { return all + each.seconds; });
  };
  const std::vector<CodePlace> in_bodies = seconds_in([&](const StackNode& node) {
    return is_in_runtime(stacks, node) && regions_around(stacks, node) > 1;
  });
  const double at_ends = sum(seconds_in([&](const StackNode& node) {
    return is_in_runtime(stacks, node) && regions_around(stacks, node) == 1;
  }));
  const double in_barriers = known_or(context.run.mean(metric::thread_wait_time), 0);
  const double seconds = sum(in_bodies) - std::max(in_barriers - at_ends, 0.0);
  if (!has_enough_samples(stacks) || !(seconds > 0.15 * run_seconds(context.profile)))
    return std::nullopt;
  Finding finding{seconds, "Threads get in each other's way inside a parallel region.",
                  formatted("Apart from barriers, the main thread spends {} in OpenMP's runtime, "
                            "waiting for a critical section or a lock, or fetching iterations.",
                            say::duration(seconds)),
                  "Let each thread gather its own results and combine them once, as with a "
                  "reduction. With a dynamic schedule, hand out larger chunks."};
  place_in(finding, in_bodies);
  return finding;
}

}  // namespace

Rules openmp_rules() {
  constexpr unsigned of_threads = from::threads | from::work;
  return {
      {"lock-contention", lock_contention, Priority::by_stake, from::sleep | from::work,
       Causality::delay},
      {"uneven-threads", uneven_threads, Priority::by_stake, of_threads, Causality::effect},
      {"idle-threads", idle_threads, Priority::by_stake, from::work},
      {"thread-barriers", thread_barriers, Priority::by_stake, of_threads, Causality::effect},
  };
}

}  // namespace flopwatch::impl::rules
