#include "features/steps/slow_steps.hpp"

#include <algorithm>
#include <map>

#include "analysis/over_time.hpp"

namespace flopwatch::impl::over_time {
namespace {

void add_if_large(SlowStep& step, StepExcess::Kind kind, std::span<const Growth> all,
                  double excess) {
  const Growth* const growth = innermost_growth(all, excess);
  if (growth != nullptr)
    step.excesses.push_back(
        {kind, std::string{growth->name}, rounded_to_nanoseconds(growth->more)});
}

}  // namespace

// Too many other steps would drown the excess in their own variation.
void add_measured_excesses(SlowStep& step, const SlowStepReadings& readings, const Logger& logger) {
  const auto& [first, before, after, excess] = readings;
  const auto history = static_cast<double>(before.when - first.when);
  const double usual_time = static_cast<double>(after.when - before.when) - excess;
  if (!(history > 0) || usual_time > 20 * excess) return;
  const double seconds_per_tick = logger.clock().seconds_per_tick();
  const auto growth = [&](std::string_view name, double earlier, double lately) {
    return Growth{name, lately - earlier * usual_time / history, lately};
  };

  std::vector<Growth> events;
  for (const Site* site : logger.sites().all()) {
    const auto seconds = [&](const Reading& from, const Reading& to) {
      return (to.row(site->number).ticks - from.row(site->number).ticks) * seconds_per_tick;
    };
    if (site->number < Reading::max_rows)
      events.push_back(growth(logger.registry().events[site->event].name, seconds(first, before),
                              seconds(before, after)));
  }
  add_if_large(step, StepExcess::Kind::event, events, excess * seconds_per_tick);

  const std::vector<AccountPart> earlier = account_between(first, before, seconds_per_tick);
  std::vector<Growth> parts;
  for (const auto& [name, seconds] : account_between(before, after, seconds_per_tick))
    parts.push_back(growth(name, seconds_of(earlier, name), seconds));
  add_if_large(step, StepExcess::Kind::part, parts, excess * seconds_per_tick);

  const auto in_mpi = [](const Reading& reading) { return reading.work[metric::mpi_time]; };
  step.more_in_mpi = rounded_to_nanoseconds(
      seconds_per_tick *
      growth("", in_mpi(before) - in_mpi(first), in_mpi(after) - in_mpi(before)).more);
}

// The samples tell only shares of the step, and a single one may be chance.
void add_sampled_excess(SlowStep& step, const StepTimer::Slow& when, double usual_seconds,
                        const Stacks& stacks) {
  std::map<const Scope*, std::pair<double, double>> sampled;  // in the step, and outside
  std::pair<double, double> all;
  int samples = 0;
  for (const auto& [ticks, node, seconds] : stacks.timed) {
    const bool is_inside = ticks > when.end - when.ticks && ticks <= when.end;
    samples += is_inside ? 1 : 0;
    for (auto* sums : {&all, &sampled[&stacks.scope_of(stacks.nodes[node])]})
      (is_inside ? sums->first : sums->second) += seconds;
  }
  if (samples < 2 || !(all.first > 0 && all.second > 0)) return;
  std::vector<Growth> functions;
  double more_in_mpi = 0;
  for (const auto& [scope, sums] : sampled) {
    const double seconds = step.seconds * sums.first / all.first;
    const double more = seconds - usual_seconds * sums.second / all.second;
    if (scope->kind == ScopeKind::mpi) more_in_mpi += more;
    if (scope->is_code() && scope->kind != ScopeKind::gap)
      functions.push_back({scope->name, more, seconds});
  }
  if (step.excesses.empty()) step.more_in_mpi = rounded_to_nanoseconds(more_in_mpi);
  add_if_large(step, StepExcess::Kind::function, functions, step.seconds - usual_seconds);
}

}  // namespace flopwatch::impl::over_time
