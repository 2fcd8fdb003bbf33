#include "analysis/account.hpp"

#include <algorithm>

#include "analysis/mpi_time.hpp"
#include "analysis/situation.hpp"

namespace flopwatch::impl {
namespace {

// MPI_Init is an event only if the log started before it.
std::optional<Row> start_of_mpi(const Profile& profile) {
  for (const Row& stage : Row{profile}.stages()) {
    for (const Row& event : stage.events()) {
      if (starts_mpi(event.event_name()) && is_known(event.mean(metric::time))) return event;
    }
  }
  return std::nullopt;
}

// The ranks enter MPI_Init at different times, and leave it together. Both terms are lower bounds:
// the first is exact if they also finish together, and the second if they entered together.
double seconds_after(const Row& start, const Row& run) {
  return std::max(run.mean(metric::time) - start.mean(metric::time),
                  run.seconds() - start.seconds());
}

double sampled_sleep_in_mpi(const Stacks& stacks) {
  double seconds = 0;
  for (const StackNode& node : stacks.nodes) {
    const Scope& scope = stacks.scope_of(node);
    if (scope.kind == ScopeKind::mpi && !starts_mpi(scope.name)) seconds += node.own.asleep;
  }
  return stacks.ranks > 0 ? seconds / stacks.ranks : 0;
}

// The kernel tells on a core from waiting for one and from asleep, but not what was inside MPI.
// That is taken to spin, and so to have its part of the waits, unless it must have slept or was
// seen to.
std::vector<AccountPart> parts_by_the_kernel(const Row& run) {
  const double start_up = run.mean(metric::start_up_time);
  const double all_no_core = run.mean(metric::no_core_time);
  const double no_core = all_no_core - run.mean(metric::start_up_no_core_time);
  const double on_core = run.mean(metric::main_cpu_time) - run.mean(metric::start_up_cpu_time);
  const double awake = on_core + no_core;
  const double whole = mean_run_seconds(run.profile());
  if (!is_known(awake + start_up + whole)) return {};
  if (!run.profile().run.counts_mpi && run.profile().run.job_size != 1)
    return {{part::no_core, all_no_core}};
  const double asleep = std::max(whole - start_up - awake, 0.0);

  const double in_mpi = std::min(known_or(mpi_seconds_of(run.profile()), 0), awake + asleep);
  const double asleep_in_mpi = std::min(
      {std::max(sampled_sleep_in_mpi(run.profile().stacks), in_mpi - awake), in_mpi, asleep});
  const double on_core_in_mpi = awake > 0 ? (in_mpi - asleep_in_mpi) * on_core / awake : 0;
  const double of_others = run.mean(metric::cpu_time) - run.mean(metric::main_cpu_time);
  const double beside_threads = std::min(asleep - asleep_in_mpi, of_others);
  return {{part::start_up, start_up - (all_no_core - no_core)},
          {part::compute, on_core - on_core_in_mpi},
          {part::mpi, on_core_in_mpi + asleep_in_mpi},
          {part::beside_threads, beside_threads},
          {part::no_core, all_no_core},
          {part::blocked, asleep - asleep_in_mpi - beside_threads}};
}

std::vector<AccountPart> measured_parts(const Profile& profile) {
  const Row run{profile};
  if (auto parts = parts_by_the_kernel(run); !parts.empty()) return parts;
  if (run.mean(metric::start_up_time) > 0)
    return {{part::start_up, run.mean(metric::start_up_time)}};
  if (const auto start = start_of_mpi(profile))
    return {{part::start_up, start->mean(metric::time)}};
  return {};
}

}  // namespace

std::vector<AccountPart> account_of(const Profile& profile) {
  std::vector<AccountPart> parts = measured_parts(profile);
  double rest = run_seconds(profile);
  for (AccountPart& each : parts) {
    each.seconds = std::min(std::max(each.seconds, 0.0), rest);
    rest -= each.seconds;
  }
  parts.push_back({part::rest, rest});
  return parts;
}

double seconds_of(const std::vector<AccountPart>& account, std::string_view name) {
  const auto found = std::ranges::find(account, name, &AccountPart::name);
  return found != account.end() ? found->seconds : unknown;
}

double mpi_seconds_of(const Profile& profile) {
  if (!profile.run.counts_mpi) return unknown;
  const auto start = start_of_mpi(profile);
  return std::max(Row{profile}.mean(metric::mpi_time) - (start ? start->mean(metric::time) : 0),
                  0.0);
}

std::optional<Efficiency> efficiency_of(const Profile& profile) {
  const Row run{profile};
  const bool has_times =
      profile.ranks() > 1 ? has_mpi_times(run) : is_known(mpi_seconds_of(profile));
  if (!has_times || profile.ranks() < profile.run.job_size ||
      has_snapshots_of_different_ages(profile))
    return std::nullopt;
  const Spread useful = time_outside_mpi(run);
  const auto start = start_of_mpi(profile);
  const double seconds = std::max(start ? seconds_after(*start, run) : run.seconds(), useful.max);
  if (!(useful.max > 0 && seconds > 0)) return std::nullopt;
  const double mean = useful.sum / profile.ranks();
  return Efficiency{mean / seconds, mean / useful.max, useful.max / seconds};
}

}  // namespace flopwatch::impl
