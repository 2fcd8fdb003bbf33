#include "analysis/waiting.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <tuple>

#include "analysis/code_places.hpp"
#include "analysis/wording.hpp"
#include "profile/formatted.hpp"
#include "profile/printable.hpp"

namespace flopwatch::impl {
namespace {

std::string_view name_around(const Stacks& stacks, const StackNode& node, ScopeKind kind) {
  const Scope* const scope = innermost_around(stacks, node, kind);
  return scope != nullptr ? scope->name : std::string_view{};
}

std::map<std::string_view, Values> mpi_sums_by_function(const Profile& profile) {
  std::map<std::string_view, Values> sums;
  for (const Row& stage : Row{profile}.stages()) {
    for (const Row& event : stage.events()) {
      if (event.is_mpi_call()) sums[event.event_name()].add(event.cell().sums());
    }
  }
  return sums;
}

}  // namespace

std::vector<CallSite> call_sites_of(const Profile& profile) {
  const Stacks& stacks = profile.stacks;
  const std::vector<bool> of_others = stacks.are_of_other_threads();
  using Key =
      std::tuple<std::string_view, std::string_view, const Scope*, std::string_view, std::int32_t>;
  std::map<Key, SampledTime> times;
  for (std::size_t i = 0; i < stacks.nodes.size(); ++i) {
    const StackNode& node = stacks.nodes[i];
    const Scope& scope = stacks.scope_of(node);
    if (scope.kind != ScopeKind::mpi || of_others[i] || node.parent == no_position) continue;
    const StackNode& call = telling_frame(stacks, stacks.nodes[node.parent]);
    const Scope& caller = stacks.scope_of(call);
    times[{scope.name, name_around(stacks, node, ScopeKind::event),
           caller.is_code() ? &caller : nullptr,
           call.location.file.empty() ? caller.file : call.location.file, call.location.line}]
        .add(node.own);
  }

  auto of_function = mpi_sums_by_function(profile);
  std::vector<CallSite> sites;
  for (const auto& [key, time] : times) {
    const auto& [function, event, caller, file, line] = key;
    const Values& all = of_function[function];
    if (!(time.seconds > 0 && all[metric::time] > 0)) continue;
    const bool is_told = all[metric::mpi_wait_time] + all[metric::mpi_transfer_time] > 0;
    const double share = std::min(time.seconds / all[metric::time], 1.0);
    const double of_stacks =
        1.96 * time.waiting * std::sqrt((1 - share) / std::max(time.samples, 1.0));
    sites.push_back({function,
                     event,
                     caller,
                     {file, line},
                     time.seconds / stacks.ranks,
                     is_told ? time.waiting / stacks.ranks : unknown,
                     std::hypot(share * all[metric::mpi_wait_error], of_stacks) / stacks.ranks});
  }
  std::ranges::stable_sort(sites, std::greater{}, &CallSite::seconds);
  return sites;
}

std::vector<LateCode> late_code_of(const Profile& profile, std::string_view stage) {
  const Stacks& stacks = profile.stacks;
  std::map<std::pair<std::uint32_t, std::string_view>, double> seconds;
  for (const StackNode& node : stacks.nodes) {
    if (node.own.late > 0 &&
        (stage.empty() || name_around(stacks, node, ScopeKind::stage) == stage))
      seconds[{telling_frame(stacks, node).scope, name_around(stacks, node, ScopeKind::event)}] +=
          node.own.late;
  }
  std::vector<LateCode> code;
  code.reserve(seconds.size());
  for (const auto& [key, late] : seconds)
    code.push_back({&stacks.scopes[key.first], key.second, late});
  std::ranges::stable_sort(code, std::greater{}, &LateCode::seconds);
  return code;
}

std::vector<LateRank> late_ranks_of(const Row& row) {
  const Spread late = row[metric::late_time];
  if (!(late.max > 0)) return {};
  if (row.profile().bin_width > 1) return {{late.max_rank, late.max, unknown, unknown}};
  std::vector<LateRank> ranks;
  for (const auto& [rank, count, sums] : row.cell().bins) {
    if (sums[metric::late_time] > 0)
      ranks.push_back(
          {rank, sums[metric::late_time], sums[metric::late_calls], sums[metric::mpi_wait_time]});
  }
  std::ranges::stable_sort(ranks, std::greater{},
                           [](const LateRank& each) { return each.seconds - each.waited; });
  return ranks;
}

std::vector<LateRank> culprits_of(const Row& row) {
  std::vector<LateRank> ranks = late_ranks_of(row);
  if (ranks.empty() || !explains_waiting(row)) return {};
  const auto own = [](const LateRank& each) { return each.seconds - known_or(each.waited, 0); };
  const LateRank first = ranks.front();
  const bool others_were_held_up = own(first) > first.seconds / 2;
  std::erase_if(ranks, [&](const LateRank& each) {
    return others_were_held_up ? own(each) < own(first) / 5
                               : each.seconds < row[metric::late_time].max / 5;
  });
  return ranks;
}

std::string lateness_text(const Row& stage) {
  constexpr std::size_t most_named = 3;
  const std::vector<LateRank> ranks = culprits_of(stage);
  if (ranks.empty())
    return explains_waiting(stage)
               ? ""
               : "The sample of calls does not show who was late, as when a few delays are long.";
  const bool is_rough = stage[metric::mpi_wait_error].sum > 0.01 * stage[metric::mpi_wait_time].sum;
  std::vector<std::string> parts;
  for (const LateRank& each : std::span{ranks}.first(std::min(ranks.size(), most_named)))
    parts.push_back(formatted(
        "{}{} for rank {}{}", is_rough ? "about " : "", say::duration(each.seconds), each.rank,
        each.calls > 1 ? " (last " + say::number(each.calls) + " times)" : ""));
  std::string text = formatted("Others waited {}.", say::list(parts));
  if (ranks.size() > most_named) text += formatted(" In all, {} ranks were late.", ranks.size());

  std::vector<LateCode> code = late_code_of(stage.profile(), stage.stage_name());
  std::erase_if(code, [](const LateCode& each) { return each.scope->kind == ScopeKind::mpi; });
  double all = 0;
  for (const LateCode& each : code) all += each.seconds;
  parts.clear();
  for (const auto& [scope, event, seconds] : code) {
    if (seconds < 0.1 * all || parts.size() == most_named) break;
    parts.push_back(formatted("{}{} ({})", quote(scope->name),
                              event.empty() ? "" : " in " + quote(event),
                              say::share(seconds / all)));
  }
  if (parts.empty()) return text;
  return formatted("{} Meanwhile, outside MPI, {} ran {}.", text,
                   ranks.size() == 1 ? "it" : "those", say::list(parts));
}

std::string_view latest_function(const Row& stage) {
  for (const LateCode& each : late_code_of(stage.profile(), stage.stage_name())) {
    if (each.scope->kind != ScopeKind::mpi && each.scope->kind != ScopeKind::gap)
      return each.scope->name;
  }
  return {};
}

std::string role_text(const Profile& profile, const Role& role) {
  const RankSet ranks = RankSet::from(role.first_ranks).value_or(RankSet{});
  std::string who =
      ranks.size() == role.ranks
          ? say::ranks(ranks)
          : formatted("{} ranks ({}, ...)", say::whole(role.ranks),
                      printable(role.first_ranks.substr(0, role.first_ranks.find(','))));
  for (const Role& other : profile.roles) {
    if (const std::string_view code = role.code_apart_from(other); !code.empty())
      return who + " in " + quote(code);
  }
  return who;
}

double share_within_hosts(const Profile& profile) {
  if (profile.hosts.size() == 1 && profile.hosts.front().ranks == profile.run.job_size) return 1;
  std::map<Rank, std::string_view> hosts;
  for (const Placement& each : profile.placements) hosts[each.rank] = each.host;
  double all = 0;
  double within = 0;
  for (const auto& [from, to, messages, bytes] : profile.traffic.flows) {
    if (profile.traffic.bin_width > 1 || !hosts.contains(from) || !hosts.contains(to))
      return unknown;
    all += bytes;
    if (hosts[from] == hosts[to]) within += bytes;
  }
  return all > 0 ? within / all : unknown;
}

}  // namespace flopwatch::impl
