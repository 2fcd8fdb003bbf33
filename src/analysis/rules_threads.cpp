// Threads that the program starts itself. OpenMP's are measured, and have rules of their own.

#include <algorithm>

#include "analysis/rules.hpp"
#include "profile/formatted.hpp"
#include "profile/printable.hpp"

namespace flopwatch::impl::rules {
namespace {

// A library's pool of threads, such as a BLAS's, is not the user's to balance.
bool has_threads_of_its_own(const RunContext& context) {
  const Profile& profile = context.profile;
  const std::string_view program =
      std::string_view{profile.run.program}.substr(profile.run.program.rfind('/') + 1);
  double own = 0;
  double all = 0;
  const std::vector<bool> of_others = profile.stacks.are_of_other_threads();
  for (std::size_t i = 0; i < of_others.size(); ++i) {
    const StackNode& node = profile.stacks.nodes[i];
    if (!of_others[i]) continue;
    all += node.own.seconds;
    if (library_of(profile.stacks, telling_frame(profile.stacks, node)) == program)
      own += node.own.seconds;
  }
  return profile.regions.empty() && !profile.placements.empty() && own > all / 2;
}

// What using all busy threads throughout would save, as a mean over ranks.
struct ThreadUse {
  explicit ThreadUse(const RunContext& context) {
    if (!has_threads_of_its_own(context)) return;
    const std::vector<Placement>& placements = context.profile.placements;
    for (const Placement& each : placements) {
      const std::int64_t usable =
          std::min<std::int64_t>(each.busy_threads, count_of_cpus(each.cpus));
      threads += static_cast<double>(usable) / static_cast<double>(placements.size());
    }
    const double of_main = seconds_of(context.account, part::compute);
    seconds = of_main + seconds_of(context.account, part::beside_threads);
    on_cores =
        of_main + context.run.mean(metric::cpu_time) - context.run.mean(metric::main_cpu_time);
    const double idle = seconds - on_cores / threads;
    if (threads >= 2 && idle > 0.2 * run_seconds(context.profile)) stake = idle;
  }

  std::string evidence() const {
    return formatted("In {}, {} busy threads are on a core for only {} together.",
                     say::duration(seconds), say::number(threads), say::duration(on_cores));
  }

  double threads = 0;
  double seconds = 0;
  double on_cores = 0;
  double stake = 0;
};

// The first of the functions, by all threads' time, that fits. Null if it has less than `least`.
template <class Fits>
const FunctionRow* leading_function(const RunContext& context, double least, Fits fits) {
  const auto found = std::ranges::find_if(context.functions, [&](const FunctionRow& row) {
    return row.scope->kind == ScopeKind::function && row.asleep < row.of_all_threads() / 2 &&
           fits(row);
  });
  return found != context.functions.end() && found->of_all_threads() > least ? &*found : nullptr;
}

const FunctionRow* serial_function(const RunContext& context, const ThreadUse& use) {
  return leading_function(context, use.stake,
                          [](const FunctionRow& row) { return row.other_threads < row.own / 10; });
}

std::vector<CodePlace> waits_for_locks(const Stacks& stacks) {
  return places_of(stacks, [&](const StackNode& node) {
    const StackNode* const caller = &telling_frame(stacks, node);
    for (const StackNode* each = &node; each != caller; each = &stacks.nodes[each->parent]) {
      const std::string& name = stacks.scope_of(*each).name;
      if (name.starts_with("pthread_") && name.ends_with("lock")) return node.own.seconds;
    }
    return 0.0;
  });
}

Result mutex_contention(const RunContext& context) {
  const std::vector<CodePlace> places = waits_for_locks(context.profile.stacks);
  if (places.empty() || !(places.front().seconds > 0.15 * run_seconds(context.profile)))
    return std::nullopt;
  Finding finding{
      places.front().seconds, "Threads wait for each other's locks.",
      formatted("The main thread spends {} getting a lock in {}.",
                say::duration(places.front().seconds), quote(places.front().scope->name)),
      "Do less while holding the lock, or let each thread gather its own results and combine them "
      "once."};
  place_in(finding, places);
  return finding;
}

Result idle_own_threads(const RunContext& context) {
  const ThreadUse use{context};
  const FunctionRow* const serial = use.stake > 0 ? serial_function(context, use) : nullptr;
  if (serial == nullptr) return std::nullopt;
  Finding finding{use.stake, "The other threads are idle while the main one computes.",
                  formatted("{} Only the main thread runs {}, for {}.", use.evidence(),
                            quote(serial->scope->name), say::duration(serial->own)),
                  "Share that function's work among the threads too, or use fewer threads."};
  finding.function = serial->scope->name;
  return finding;
}

Result uneven_own_threads(const RunContext& context) {
  const ThreadUse use{context};
  if (use.stake == 0 || serial_function(context, use) != nullptr || mutex_contention(context))
    return std::nullopt;
  Finding finding{use.stake, "The threads do not keep their cores busy.", use.evidence(),
                  "Give them equal work, or let them take small pieces from a common queue. If the "
                  "work is even, look for a lock that they wait for."};
  if (const FunctionRow* const row = leading_function(context, 0, [](auto&) { return true; }))
    finding.function = row->scope->name;
  return finding;
}

}  // namespace

Rules thread_rules() {
  return {
      {"lock-contention", mutex_contention, Priority::by_stake, from::sleep | from::work,
       Causality::delay},
      {"idle-threads", idle_own_threads, Priority::by_stake, from::work, Causality::effect},
      {"uneven-threads", uneven_own_threads, Priority::by_stake, from::work, Causality::effect},
  };
}

}  // namespace flopwatch::impl::rules
