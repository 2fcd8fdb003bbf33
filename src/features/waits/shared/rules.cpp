// Ranks that wait for each other. That the same ranks have more to do is among the rules of
// balance.
#include "analysis/rules.hpp"

#include <algorithm>

#include "analysis/mpi_time.hpp"
#include "analysis/waiting.hpp"
#include "profile/formatted.hpp"
#include "profile/printable.hpp"

namespace flopwatch::impl::rules {
namespace {

// Waiting for a partner who is itself busy with messages is a cost of communicating. So the longest
// transfer is taken off, and no more is at stake than some rank computes.
double stake_of_waiting(double seconds, const StageContext& context) {
  if (!tells_waiting(context.stage.profile()) || !has_mpi_times(context.stage)) return 0;
  const double stake = std::min(seconds - context.stage[metric::mpi_transfer_time].max,
                                time_outside_mpi(context.stage).max);
  return stake > 0.05 * context.run_seconds ? stake : 0;
}

Finding waiting_finding(const StageContext& context, MetricId waiting, double stake,
                        std::string what, std::string advice) {
  const Row& stage = context.stage;
  const Row* const call = innermost_of_the_worst(
      context.large, [=](const Row& row) { return row.is_mpi_call() ? row.mean(waiting) : 0; });
  const Row& row = call != nullptr ? *call : stage;
  Finding finding = finding_in(
      row, stake, std::move(what),
      formatted("In {}, waiting takes {} as a mean over all ranks, and moving the data {}. {}",
                say::place(row), say::duration(row.mean(metric::mpi_wait_time)),
                say::duration(row.mean(metric::mpi_transfer_time)), lateness_text(stage)),
      std::move(advice));
  finding.metric = metric::mpi_wait_time;
  std::vector<LateRank> late = culprits_of(stage);
  std::ranges::sort(late, {}, &LateRank::rank);
  for (const LateRank& each : late) finding.ranks.add(each.rank, each.rank);
  if (!late.empty()) finding.function = latest_function(stage);
  return finding;
}

Result late_sender(const StageContext& context) {
  const Row& stage = context.stage;
  const double stake = stake_of_waiting(stage.mean(metric::late_sender_time), context);
  if (stake == 0 || !waits_one_way(stage)) return std::nullopt;
  const std::vector<LateRank> late = culprits_of(stage);
  const Spread waiting = stage[metric::late_sender_time];
  const bool is_one = waiting.max > 0.8 * waiting.sum;
  const bool serves_others =
      is_one && std::ranges::count(stage.profile().traffic.flows, waiting.max_rank, &Flow::to) > 1;
  return waiting_finding(
      context, metric::late_sender_time, stake,
      formatted(
          "{} for messages that {} yet to send.",
          is_one ? formatted("Rank {} waits", waiting.max_rank) : "Ranks wait",
          late.size() == 1 ? formatted("rank {} has", late.front().rank) : "other ranks have"),
      serves_others
          ? "The network is not the cause. If that rank only hands out or collects work, give it a "
            "share of the work, or let it share a core. Otherwise speed up what the senders do "
            "first."
          : "The network is not the cause. Speed up or share out what the sender does before it "
            "sends, send earlier and in pieces, or give the receiver other work meanwhile.");
}

// If the same rank always came last, it would never wait.
Result moving_imbalance(const StageContext& context) {
  const Row& stage = context.stage;
  const double stake = stake_of_waiting(
      stage[metric::mpi_wait_time].min - stage.mean(metric::mpi_wait_error), context);
  if (stake == 0 || waits_one_way(stage)) return std::nullopt;
  return waiting_finding(
      context, metric::mpi_wait_time, stake,
      formatted("Ranks wait for each other, and the last to come changes: each waits at least {}.",
                say::duration(stage[metric::mpi_wait_time].min)),
      "The network is not the cause. Balance each phase of a step by itself, or let ranks go on to "
      "the next phase without meeting. If the work is even, look for other processes on the "
      "cores.");
}

// The roles inside its solvers are not the user's to change.
bool is_mostly_in_petsc(const RunContext& context) {
  double seconds = 0;
  for (const StageContext& stage : context.stages)
    seconds += std::max(stage.mean_seconds("PCSetUp"),
                        stage.solve().is_event() ? stage.solve().seconds() : 0);
  return seconds > context.run.seconds() / 2;
}

constexpr const char* advice_on_roles =
    "Give the waiting group fewer ranks or more of the work, or let all ranks do both jobs.";

// A group that waits in code which all share has too few samples of its own to get a role. It shows
// in a function that has most of its time outside MPI, and that the busy ranks never run.
Result uneven_functions(const RunContext& context) {
  const Profile& profile = context.profile;
  if (profile.roles.size() > 1 || context.unfinished || !tells_waiting(profile) ||
      !has_mpi_times(context.run) || waits_one_way(context.run) || is_mostly_in_petsc(context))
    return std::nullopt;
  const Spread outside = time_outside_mpi(context.run);
  const auto leading = [&](Rank rank, double seconds) {
    return std::ranges::find_if(profile.stacks.scopes, [&](const Scope& scope) {
      return (scope.kind == ScopeKind::function || scope.kind == ScopeKind::python) &&
             scope.ranks < profile.stacks.ranks && scope.seconds.min > 0.7 * seconds &&
             scope.seconds.max < 1.5 * seconds &&
             (scope.ranks > 1 || scope.seconds.max_rank == rank);
    });
  };
  const auto busy = leading(outside.max_rank, outside.max);
  const auto idle = leading(outside.min_rank, outside.min);
  if (!(outside.min < outside.max / 2) || busy == profile.stacks.scopes.end() ||
      idle == profile.stacks.scopes.end() || busy->ranks + idle->ranks > profile.stacks.ranks)
    return std::nullopt;
  Finding finding{
      outside.max - outside.sum / profile.ranks(),
      formatted("Groups of ranks run different code, and one mostly waits: that of rank {}, in {}.",
                outside.min_rank, quote(idle->name)),
      formatted("It takes {} outside MPI, against {} for rank {} in {}.",
                say::duration(outside.min), say::duration(outside.max), outside.max_rank,
                quote(busy->name)),
      advice_on_roles};
  finding.metric = metric::time_outside_mpi;
  finding.function = idle->name;
  if (outside.min_rank != unknown_rank) finding.ranks.add(outside.min_rank, outside.min_rank);
  return finding;
}

Result uneven_roles(const RunContext& context) {
  const std::vector<Role>& roles = context.profile.roles;
  if (roles.size() < 2 || context.unfinished || is_mostly_in_petsc(context)) return std::nullopt;
  const auto mean = [](const Role& role) { return role.busy.sum / role.ranks; };
  const Role& idlest = *std::ranges::min_element(roles, {}, mean);
  const Role& busiest = *std::ranges::max_element(roles, {}, mean);
  if (!(mean(idlest) < 0.5 * mean(busiest))) return std::nullopt;
  double ranks = 0;
  double busy = 0;
  for (const Role& role : roles) {
    ranks += role.ranks;
    busy += role.busy.sum;
  }
  std::string evidence = formatted("That group takes {} outside MPI on average, against {} for {}.",
                                   say::duration(mean(idlest)), say::duration(mean(busiest)),
                                   role_text(context.profile, busiest));
  if (busiest.ranks > 1)
    evidence += busiest.busy.max > 1.1 * mean(busiest)
                    ? formatted(" Among those, rank {} takes {}.", busiest.busy.max_rank,
                                say::duration(busiest.busy.max))
                    : " Among those, the work is even.";
  Finding finding{mean(busiest) - busy / ranks,
                  formatted("Groups of ranks run different code, and one mostly waits: {}.",
                            role_text(context.profile, idlest)),
                  std::move(evidence), advice_on_roles};
  finding.metric = metric::time_outside_mpi;
  finding.function = idlest.code_apart_from(busiest);
  finding.ranks = RankSet::from(idlest.first_ranks).value_or(RankSet{});
  return finding;
}

}  // namespace

Rules waits_rules() {
  return {
      {"uneven-roles", uneven_roles, Priority::by_stake, from::waiting, Causality::delay},
      {"uneven-roles", uneven_functions, Priority::by_stake, from::waiting, Causality::delay},
      {"late-sender", late_sender, Priority::by_stake, from::waiting, Causality::effect},
      {"moving-imbalance", moving_imbalance, Priority::by_stake, from::waiting, Causality::effect},
  };
}

}  // namespace flopwatch::impl::rules
