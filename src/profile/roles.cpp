#include "profile/roles.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "profile/rank_set.hpp"
#include "profile/unite.hpp"

namespace flopwatch::impl {
namespace {

void keep_leading(std::vector<CodeShare>& code) {
  constexpr std::size_t most = 256;
  constexpr double least_share = 0.02;
  for (CodeShare& each : code) each.share = std::round(each.share * 1e4) / 1e4;
  std::erase_if(code, [](const CodeShare& each) { return each.share < least_share; });
  std::ranges::stable_sort(code, std::greater{}, &CodeShare::share);
  code.resize(std::min(code.size(), most));
}

std::string first_of_both(const std::string& a, const std::string& b) {
  constexpr std::size_t most_ranges = 32;
  const RankSet both = RankSet::from(a + ',' + b).value_or(RankSet{});
  RankSet first_ones;
  for (const auto& [first, last] : both.ranges().first(std::min(both.ranges().size(), most_ranges)))
    first_ones.add(first, last);
  return first_ones.text();
}

void join_roles(Role& into, Role& from) {
  const double ranks = 1.0 * into.ranks + from.ranks;
  for (Role* role : {&into, &from}) {
    for (CodeShare& each : role->code) each.share *= role->ranks / ranks;
  }
  unite(into.code, from.code, &CodeShare::name,
        [](CodeShare& ours, const CodeShare& theirs) { ours.share += theirs.share; });
  keep_leading(into.code);
  into.ranks += from.ranks;
  into.first_ranks = first_of_both(into.first_ranks, from.first_ranks);
  into.busy = joined(into.busy, from.busy);
}

}  // namespace

std::string_view Role::code_apart_from(const Role& other) const {
  for (const CodeShare& each : code) {
    if (each.share >= 0.5 && std::ranges::count(other.code, each.name, &CodeShare::name) == 0)
      return each.name;
  }
  return {};
}

std::vector<Role> roles_of_rank(const Stacks& stacks, Rank rank, double busy_seconds) {
  constexpr double fewest_samples = 30;
  const std::vector<bool> of_others = stacks.are_of_other_threads();
  std::vector<double> samples(stacks.scopes.size());
  std::vector<std::uint32_t> last_counted(stacks.scopes.size(), no_position);  // against recursion
  double all = 0;
  for (std::uint32_t i = 0; i < stacks.nodes.size(); ++i) {
    const double own = of_others[i] ? 0 : stacks.nodes[i].own.samples;
    all += own;
    for (std::uint32_t up = i; own > 0 && up != no_position; up = stacks.nodes[up].parent) {
      const std::uint32_t scope = stacks.nodes[up].scope;
      if (std::exchange(last_counted[scope], i) != i) samples[scope] += own;
    }
  }
  if (all < fewest_samples) return {};
  Role role{1, std::to_string(rank), uniform_spread(busy_seconds, rank), {}};
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const Scope& scope = stacks.scopes[i];
    if (scope.kind != ScopeKind::mpi && scope.kind != ScopeKind::gap)
      role.code.push_back({scope.name, samples[i] / all});
  }
  keep_leading(role.code);
  return {std::move(role)};
}

void join_part(std::vector<Role>& into, std::vector<Role>& from) {
  constexpr std::size_t most_roles = 16;
  for (Role& theirs : from) {
    const auto ours = std::ranges::find_if(into, [&](const Role& role) {
      return role.code_apart_from(theirs).empty() || theirs.code_apart_from(role).empty();
    });
    if (ours == into.end() && into.size() < most_roles) {
      into.push_back(std::move(theirs));
    } else {
      join_roles(ours != into.end() ? *ours : into.back(), theirs);
    }
  }
}

void keep_rank_of_part(std::vector<Role>& part, Rank /*rank*/) { part.clear(); }

}  // namespace flopwatch::impl
