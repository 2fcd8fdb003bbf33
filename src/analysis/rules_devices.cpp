// Work on GPUs, and what their logs withhold.

#include <algorithm>

#include "analysis/rules.hpp"
#include "profile/formatted.hpp"

namespace flopwatch::impl::rules {
namespace {

// Only PETSc's own events for copies tell their time. Typical costs just choose the event to name.
Result gpu_copies(const StageContext& context) {
  const auto copies = [](const Row& row) {
    return row.mean(metric::copies_to_gpu) + row.mean(metric::copies_from_gpu);
  };
  const auto bytes = [](const Row& row) {
    return row.mean(metric::bytes_to_gpu) + row.mean(metric::bytes_from_gpu);
  };
  const auto typical_cost = [&](const Row& row) {
    constexpr double seconds_per_copy = 10e-6;
    constexpr double bytes_per_second = 10e9;
    if (!(row.calls() >= 10 && copies(row) >= 0.9 * row.calls()) ||
        petsc_event(row.event_name()).kind == EventKind::gpu_copy)
      return 0.0;
    return std::fmin(copies(row) * seconds_per_copy + bytes(row) / bytes_per_second, row.seconds());
  };
  const Row* row = innermost_of_the_worst(context.events, typical_cost);
  if (row == nullptr || !(typical_cost(*row) > 0.03 * context.run_seconds)) return std::nullopt;
  double timed_copies = 0;
  double seconds = 0;
  for (const Row& copy : context.events_of_kind(EventKind::gpu_copy)) {
    timed_copies += copy.calls();
    seconds += copy.mean(metric::time);
  }
  Finding finding = finding_in(
      *row, timed_copies > copies(*row) / 2 ? seconds : unknown,
      formatted("Data moves between the CPU and the GPU in every call of {}.", say::place(*row)),
      formatted("Each rank makes {} copies, {} in all, in {} calls.", say::number(copies(*row)),
                say::bytes(bytes(*row)), say::number(row->calls())),
      "Keep the data on the GPU between calls. If the copies are for messages, use a GPU-aware "
      "MPI.");
  finding.metric = metric::copies_to_gpu;
  return finding;
}

Result left_on_the_cpu(const StageContext& context) {
  const auto on_gpu = [](const Row& row) { return row[metric::gpu_flops].sum > 0; };
  if (std::none_of(context.events.begin(), context.events.end(), on_gpu)) return std::nullopt;
  const auto cost = [&](const Row& row) {
    const double flops = row[metric::flops].sum;
    const bool computes =
        flops > 0.01 * context.stage[metric::flops].sum && !waits_for_other_ranks(row.event_name());
    return computes && row[metric::gpu_flops].sum == 0 ? row.seconds() : 0;
  };
  const Row* row = innermost_of_the_worst(context.large, cost);
  if (row == nullptr) return std::nullopt;
  return finding_in(*row, cost(*row),
                    formatted("The CPU does all the work of {}, while other events use the GPU.",
                              say::place(*row)),
                    formatted("None of its {} flops is counted on the GPU.",
                              say::number((*row)[metric::flops].sum)),
                    "Choose a type or method that has a GPU version, or port it.");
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
  std::vector<Row> withheld;
  for (const StageContext& stage : context.stages)
    std::ranges::copy_if(stage.events, std::back_inserter(withheld),
                         [](const Row& event) { return !is_known(event.seconds()); });
  if (withheld.empty() || !profile.knows(metric::gpu_flops)) return std::nullopt;
  const bool is_measured = profile.run.read_from.empty();
  Finding finding{
      unknown,
      formatted("The {} has no time for {} of its rows, so little can be judged.",
                is_measured ? "profile" : "log", withheld.size()),
      formatted("{} withholds the times of events that may only have launched work on a GPU.",
                is_measured ? "flopwatch" : "PETSc"),
      is_measured ? "Run again with PETSc's own -log_view_gpu_time, or for Kokkos with "
                    "-log_kokkos_fences. Both wait for each kernel."
                  : "Run again with -log_view_gpu_time."};
  const auto on_host = [](const Row& row) { return known_or(row.mean(metric::time_on_host), 0); };
  const Row& longest = *std::ranges::max_element(withheld, {}, on_host);
  if (const double share = on_host(longest) / context.run.seconds(); share > 0.1) {
    finding.stage = longest.stage_name();
    finding.event = longest.event_name();
    print(finding.evidence, " By its percentages, the CPU spends {} of the run in {}.",
          say::share(share), say::place(longest));
  }
  return finding;
}

}  // namespace

Rules device_rules() {
  return {
      {"gpu-copies", gpu_copies, Priority::always, from::work},
      {"left-on-cpu", left_on_the_cpu, Priority::by_stake, from::work},
      {"added-gpu-waits", added_gpu_waits, Priority::always},
      {"withheld-times", withheld_gpu_times, Priority::always},
  };
}

}  // namespace flopwatch::impl::rules
