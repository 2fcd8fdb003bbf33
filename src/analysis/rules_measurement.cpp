// Reasons to doubt the figures, or to want more of them.

#include <algorithm>
#include <map>

#include "analysis/estimates.hpp"
#include "analysis/rules.hpp"
#include "profile/flag.hpp"
#include "profile/formatted.hpp"
#include "profile/printable.hpp"

namespace flopwatch::impl::rules {
namespace {

// Mean seconds by stage. In the tree, it is a stage's self time where no event is open above it,
// less that in MPI and in files.
std::map<std::string_view, double> uncovered_by_tree(const Profile& profile) {
  std::map<std::string_view, double> seconds;
  std::vector<bool> is_bare;
  for (const TreeNode& node : profile.tree) {
    const bool below_bare = node.parent != no_parent && is_bare[node.parent];
    is_bare.push_back(node.kind == NodeKind::stage && (node.parent == no_parent || below_bare));
    const auto sum = [&](MetricId id) { return known_or(node.cell[id].sum, 0); };
    const double mean = (node.cell[metric::time].sum - sum(metric::mpi_time) -
                         sum(metric::io_time) + sum(metric::mpi_io_time)) /
                        profile.ranks();
    if (is_bare.back()) seconds[profile.stages[node.name].name] += mean;
    if (below_bare) seconds[profile.stages[profile.tree[node.parent].name].name] -= mean;
  }
  return seconds;
}

// Other events than PETSc's may overlap, and then cover less than their sum.
double uncovered_by_table(const StageContext& context) {
  const auto in_mpi = [](const Row& row) { return known_or(row.mean(metric::mpi_time), 0); };
  double seconds = context.stage.seconds() - in_mpi(context.stage);
  for (const Row& event : context.events) {
    if (context.runs_inside_another(event)) continue;
    // The mean of a very short event is unknown.
    const double mean = known_or(event.mean(metric::time), event.seconds());
    seconds -= known_or(mean, known_or(event.mean(metric::time_on_host), 0)) - in_mpi(event);
  }
  return seconds;
}

bool has_only_petscs_events(const StageContext& context) {
  return std::ranges::none_of(context.large, [](const Row& row) {
    return petsc_event(row.event_name()).kind == EventKind::not_petscs;
  });
}

// Such an event may be open around whole stages.
double spanning_seconds(const Row& run) {
  double seconds = 0;
  for (const Row& stage : run.stages()) {
    for (const Row& event : stage.events()) {
      if (event.mean(metric::time) > 1.01 * stage.seconds())
        seconds = std::max(seconds, event.mean(metric::time) - stage.seconds());
    }
  }
  return seconds;
}

Result outside_any_event(const RunContext& context, double least_share) {
  const Profile& profile = context.profile;
  // With only MPI's events, or only samples, that is where the program computes.
  const auto is_the_programs = [](const EventInfo& event) { return event.class_name != mpi_class; };
  if ((!profile.events.empty() || profile.run.is_of_plain_program || profile.stacks.ranks > 0) &&
      std::none_of(profile.events.begin(), profile.events.end(), is_the_programs))
    return std::nullopt;
  const Row& run = context.run;
  const bool exact = !profile.tree.empty();
  auto by_tree = uncovered_by_tree(profile);
  std::multimap<double, std::string, std::greater<>> parts;
  double seconds = exact ? 0 : -spanning_seconds(run);
  for (const StageContext& each : context.stages) {
    const Row& stage = each.stage;
    const double bare =
        exact ? std::fmin(by_tree[stage.stage_name()], stage.seconds()) : uncovered_by_table(each);
    if (!(bare > 0)) continue;
    seconds += bare;
    const std::string part = bare < 0.99 * stage.seconds() ? say::duration(bare) + " of " : "";
    parts.emplace(
        bare, formatted("{}the {} of {}", part, say::duration(stage.seconds()), say::name(stage)));
  }
  // Counting an untimed call takes place outside it, and is no code of the program's.
  for (const Row& event : estimated_events(profile)) seconds -= cost_of_counting(event);
  if (!(seconds > least_share * run_seconds(profile))) return std::nullopt;

  std::vector<std::string> largest;
  for (const auto& [bare, words] : parts) {
    if (largest.size() < 3 && bare > seconds / 10) largest.push_back(words);
  }
  if (largest.empty()) largest.push_back(formatted("parts of {} stages", parts.size()));
  const char* const bound = exact || seconds > 0.99 * run.seconds() ? ""
                            : std::ranges::all_of(context.stages, has_only_petscs_events)
                                ? "About "
                                : "At least ";
  return Finding{seconds,
                 formatted("{}{} of the run is outside any event.", bound,
                           say::share(seconds / run_seconds(profile))),
                 formatted("No event covers {}.", say::list(largest)),
                 "Run under 'flopwatch run', whose samples name the functions, or put events "
                 "around the program's own code there, such as assembly, input and output."};
}

Result unexamined_time(const RunContext& context) {
  return has_enough_samples(context.profile.stacks) ? std::nullopt
                                                    : outside_any_event(context, 0.1);
}

Result sampled_time_outside_events(const RunContext& context) {
  const Stacks& stacks = context.profile.stacks;
  Result finding = has_enough_samples(stacks) ? outside_any_event(context, 0.3) : std::nullopt;
  if (!finding) return std::nullopt;
  const std::vector<CodePlace> places = places_of(stacks, [&](const StackNode& node) {
    const bool is_outside = stacks.scope_of(node).kind != ScopeKind::mpi &&
                            innermost_around(stacks, node, ScopeKind::event) == nullptr;
    return is_outside ? node.own.seconds : 0;
  });
  std::vector<std::string> leading;
  for (const CodePlace& place : std::span{places}.first(std::min<std::size_t>(places.size(), 3))) {
    if (leading.empty() || place.seconds > finding->seconds / 10)
      leading.push_back(
          formatted("{} ({})", quote(place.scope->name), say::duration(place.seconds)));
  }
  if (!leading.empty()) print(finding->evidence, " It is led by {}.", say::list(leading));
  finding->advice =
      "Look at those functions in 'flopwatch view -f functions', or give them events.";
  place_in(*finding, places);
  return finding;
}

Result too_small_to_time(const StageContext& context) {
  constexpr double petscs_pair = 100e-9;
  const Run& run = context.stage.profile().run;
  const double pair =
      run.seconds_per_pair > 0 || run.producer != "PETSc" ? run.seconds_per_pair : petscs_pair;
  const auto cost = [&](const Row& row) {
    if (is_estimate(row)) return std::min(cost_of_counting(row), context.run_seconds);
    if (row.is_mpi_call() && !is_mpi_poll(row.event_name())) return 0.0;
    if (row.mean(metric::mpi_wait_time) > row.mean(metric::time) / 2)
      return 0.0;  // it is idle anyway
    const double calls = row.calls() / std::fmax(row[metric::threads].max, 1);
    return row.seconds() < 10 * pair * calls ? std::min(pair * calls, context.run_seconds) : 0;
  };
  const Row* row = innermost_of_the_worst(context.events, cost);
  if (row == nullptr) return std::nullopt;
  const bool is_counted = is_estimate(*row);
  const std::string_view action = is_counted ? "count" : "time";
  const std::string cure =
      row->is_mpi_call() ? "Poll less often" : "Mark the loop around it instead";
  const bool has_budget = run.overhead_budget > 0 || run.producer == "PETSc";
  return finding_in(
      *row, cost(*row), formatted("The calls of {} are too short to {}.", say::place(*row), action),
      formatted("There are {} of {} each, and it costs about {} to {} one.",
                say::number(row->calls()), say::duration(row->seconds() / row->calls()),
                say::duration(is_counted ? cost(*row) / row->calls() : pair), action),
      cure + (has_budget ? "." : ", or have only some calls timed with -log_overhead 1."));
}

Result debug_build(const RunContext& context) {
  if (!context.profile.run.debug_build) return std::nullopt;
  return Finding{
      unknown, "This is a debug build, so none of its times can be trusted.",
      "The log says that PETSc was compiled for debugging, which makes it two or three times "
      "slower.",
      "Configure PETSc with --with-debugging=0, and measure again before acting on anything else."};
}

Result added_barriers(const RunContext& context) {
  const Profile& profile = context.profile;
  if (!has_added_barriers(profile) || profile.ranks() == 1) return std::nullopt;
  return Finding{unknown, "Barriers were added to this run.",
                 "-log_sync keeps waiting out of the events' times, and slows the run.",
                 "Leave it out to measure the run's real speed."};
}

}  // namespace

Rules measurement_rules() {
  return {
      {"debug-build", debug_build, Priority::first},
      {"outside-events", unexamined_time, Priority::by_stake, from::work},
      {"outside-events", sampled_time_outside_events, Priority::last, from::work,
       Causality::effect},
      {"tiny-events", too_small_to_time},
      {"added-barriers", added_barriers, Priority::always},
  };
}

}  // namespace flopwatch::impl::rules
