// Reasons to doubt the figures, or to want more of them.

#include <algorithm>
#include <map>

#include "analysis/rules.hpp"
#include "profile/flag.hpp"
#include "profile/formatted.hpp"

namespace flopwatch::impl::rules {
namespace {

// Mean seconds by stage. In the tree, it is a stage's self time where no event is open above it.
std::map<std::string_view, double> uncovered_by_tree(const Profile& profile) {
  std::map<std::string_view, double> seconds;
  std::vector<bool> is_bare;
  for (const TreeNode& node : profile.tree) {
    const bool below_bare = node.parent != no_parent && is_bare[node.parent];
    is_bare.push_back(node.kind == NodeKind::stage && (node.parent == no_parent || below_bare));
    const double mean = node.cell[metric::time].sum / profile.ranks();
    if (is_bare.back()) seconds[profile.stages[node.name].name] += mean;
    if (below_bare) seconds[profile.stages[profile.tree[node.parent].name].name] -= mean;
  }
  return seconds;
}

// Events that overlap cover less than their sum, so this is the least that it can be.
double uncovered_by_table(const Row& stage) {
  double seconds = stage.seconds();
  for (const Row& event : stage.events())
    seconds -= known_or(event.mean(metric::time), event.seconds());
  return seconds;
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

Result outside_any_event(const RunContext& context) {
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
  for (const Row& stage : run.stages()) {
    const double bare =
        exact ? std::fmin(by_tree[stage.stage_name()], stage.seconds()) : uncovered_by_table(stage);
    if (!(bare > 0)) continue;
    seconds += bare;
    const std::string part = bare < 0.99 * stage.seconds() ? say::duration(bare) + " of " : "";
    parts.emplace(
        bare, formatted("{}the {} of {}", part, say::duration(stage.seconds()), say::name(stage)));
  }
  if (!(seconds > 0.1 * run_seconds(profile))) return std::nullopt;

  std::vector<std::string> largest;
  for (const auto& [bare, words] : parts) {
    if (largest.size() < 3 && bare > seconds / 10) largest.push_back(words);
  }
  if (largest.empty()) largest.push_back(formatted("parts of {} stages", parts.size()));
  return Finding{
      seconds,
      formatted("{}{} of the run is outside any event.",
                exact || seconds > 0.99 * run.seconds() ? "" : "At least ",
                say::share(seconds / run_seconds(profile))),
      formatted("No event covers {}.", say::list(largest)),
      "Put events around the program's own code there, such as assembly, input and output."};
}

Result too_small_to_time(const StageContext& context) {
  constexpr double petscs_pair = 100e-9;
  const Run& run = context.stage.profile().run;
  const double pair =
      run.seconds_per_pair > 0 || run.producer != "PETSc" ? run.seconds_per_pair : petscs_pair;
  const bool is_batching =
      std::any_of(run.options.begin(), run.options.end(), [](const Option& option) {
        return option.name == "-log_batch_polls" && as_flag(option.value).value_or(true);
      });
  const auto cost = [&](const Row& row) {
    if (row.is_mpi_call() && (is_batching || !is_mpi_poll(row.event_name()))) return 0.0;
    const double calls = row.calls() / std::fmax(row[metric::threads].max, 1);
    return row.seconds() < 10 * pair * calls ? std::min(pair * calls, context.run_seconds) : 0;
  };
  const Row* row = innermost_of_the_worst(context.events, cost);
  if (row == nullptr) return std::nullopt;
  return finding_in(
      *row, cost(*row), formatted("The calls of {} are too short to time.", say::place(*row)),
      formatted("There are {} of {} each, and timing one costs about {}.",
                say::number(row->calls()), say::duration(row->seconds() / row->calls()),
                say::duration(pair)),
      row->is_mpi_call()
          ? "If the program works between its polls, -log_batch_polls disturbs it less."
          : "Time the loop around it instead.");
}

Result debug_build(const RunContext& context) {
  if (!context.profile.run.debug_build) return std::nullopt;
  return Finding{
      context.run.seconds() / 2, "This is a debug build, so none of its times can be trusted.",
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

Result added_gpu_waits(const RunContext& context) {
  if (!context.profile.run.waits_for_gpu) return std::nullopt;
  return Finding{
      unknown, "PETSc waited for the GPU after every kernel.",
      "-log_view_gpu_time gives true kernel times, but removes their overlap with the host.",
      "Leave it out to measure the run's real speed."};
}

Result withheld_gpu_times(const RunContext& context) {
  const Profile& profile = context.profile;
  std::size_t withheld = 0;
  for (const StageContext& stage : context.stages) {
    for (const Row& event : stage.events) withheld += is_known(event.seconds()) ? 0U : 1U;
  }
  if (withheld == 0 || !profile.knows(metric::gpu_flops)) return std::nullopt;
  const bool is_measured = profile.run.read_from.empty();
  return Finding{
      unknown,
      formatted("The {} has no time for {} of its rows, so little can be judged.",
                is_measured ? "profile" : "log", withheld),
      formatted("{} withholds the times of events that may only have launched work on a GPU.",
                is_measured ? "flopwatch" : "PETSc"),
      is_measured ? "Run again with PETSc's own -log_view_gpu_time, or for Kokkos with "
                    "-log_kokkos_fences. Both wait for each kernel."
                  : "Run again with -log_view_gpu_time."};
}

}  // namespace

Rules measurement_rules() {
  return {
      {"debug-build", debug_build, Priority::first},
      {"outside-events", outside_any_event},
      {"tiny-events", too_small_to_time},
      {"added-barriers", added_barriers, Priority::always},
      {"added-gpu-waits", added_gpu_waits, Priority::always},
      {"withheld-times", withheld_gpu_times, Priority::always},
  };
}

}  // namespace flopwatch::impl::rules
