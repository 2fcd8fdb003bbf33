#include "analysis/selection.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "profile/printable.hpp"

namespace flopwatch::impl {
namespace {

void keep_rank(Cell& cell, Rank rank) {
  const auto bin = std::find_if(cell.bins.begin(), cell.bins.end(),
                                [rank](const Bin& each) { return each.first_rank == rank; });
  cell = bin != cell.bins.end() ? Cell::of_rank(rank, bin->sums) : Cell{};
}

void drop_empty_nodes(std::vector<TreeNode>& tree) {
  std::vector<TreeNode> kept;
  std::vector<std::uint32_t> places;
  for (TreeNode& node : tree) {
    const bool is_root = node.parent == no_parent;
    const bool stays = node.cell.ranks > 0 && (is_root || places[node.parent] != no_parent);
    places.push_back(stays ? static_cast<std::uint32_t>(kept.size()) : no_parent);
    if (stays)
      kept.push_back(
          {is_root ? no_parent : places[node.parent], node.kind, node.name, std::move(node.cell)});
  }
  tree = std::move(kept);
}

// Only what happened inside keeps its time. `is_inside` gets a scope, and its parent's answer.
template <class IsInside>
void keep_stacks(Stacks& stacks, IsInside is_inside) {
  std::vector<bool> inside;
  for (StackNode& node : stacks.nodes) {
    inside.push_back(
        is_inside(stacks.scope_of(node), node.parent != no_position && inside[node.parent]));
    if (!inside.back()) node.own = {};
  }
}

}  // namespace

bool matches(const std::string& pattern, std::string_view name) {
  const bool has_wildcard = pattern.find_first_of("*?") != std::string::npos;
  std::string glob = has_wildcard ? "" : "*";
  for (const char letter : pattern)
    glob.append(letter == '[' || letter == '\\' ? "\\" : "").push_back(letter);
  if (!has_wildcard) glob += '*';
  return fnmatch(glob.c_str(), std::string{name}.c_str(), FNM_CASEFOLD) == 0;
}

// Objects, and a tree that is summed, are known only for the whole job.
Profile only_rank(Profile profile, Rank rank) {
  require_every_rank(profile);
  if (profile.ranks() == 1 && profile.total.bins.front().first_rank == rank) return profile;
  const std::string range = std::to_string(profile.total.bins.front().first_rank) + " to " +
                            std::to_string(profile.total.bins.back().first_rank);
  if (std::exchange(profile.tree_is_summed, false)) profile.tree.clear();
  for_each_cell(profile, [rank](Cell& cell) { keep_rank(cell, rank); });
  if (profile.ranks() == 0)
    throw std::invalid_argument{"there is no rank " + std::to_string(rank) + "; the ranks are " +
                                range};
  for (StageProfile& stage : profile.stages) {
    std::erase_if(stage.events, [](const auto& row) { return row.second.ranks == 0; });
    stage.objects.clear();
  }
  drop_empty_nodes(profile.tree);
  if (rank != 0) profile.run.shut_down_seconds = 0;
  Profile::for_each_part([&](std::string_view /*key*/, auto part, const Form& /*form*/) {
    if constexpr (requires { keep_rank_of_part(profile.*part, rank); })
      keep_rank_of_part(profile.*part, rank);
  });
  return profile;
}

Profile only_stages(Profile profile, const std::string& pattern) {
  std::erase_if(profile.stages,
                [&](const StageProfile& stage) { return !matches(pattern, stage.name); });
  if (profile.stages.empty()) throw std::invalid_argument{"no stage matches " + quote(pattern)};
  for (StageProfile& stage : profile.stages) stage.visible = true;
  keep_stacks(profile.stacks, [&](const Scope& scope, bool is_in_one) {
    if (scope.kind == ScopeKind::other_threads) return matches(pattern, "Main Stage");
    return scope.kind == ScopeKind::stage ? matches(pattern, scope.name) : is_in_one;
  });
  std::erase_if(profile.spans.events,
                [&](const SpanSeries& event) { return !matches(pattern, event.stage); });
  profile.tree.clear();
  return profile;
}

Profile only_events(Profile profile, const std::string& pattern) {
  bool any = false;
  for (StageProfile& stage : profile.stages) {
    std::erase_if(stage.events, [&](const auto& row) {
      return !matches(pattern, profile.events[row.first].name);
    });
    any = any || !stage.events.empty();
  }
  if (!any) throw std::invalid_argument{"no event matches " + quote(pattern)};
  keep_stacks(profile.stacks, [&](const Scope& scope, bool is_in_one) {
    const bool is_event = scope.kind == ScopeKind::event || scope.kind == ScopeKind::mpi;
    return is_in_one || (is_event && matches(pattern, scope.name));
  });
  std::erase_if(profile.spans.events,
                [&](const SpanSeries& event) { return !matches(pattern, event.name); });
  profile.tree.clear();
  return profile;
}

}  // namespace flopwatch::impl
