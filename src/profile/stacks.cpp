#include "profile/stacks.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <tuple>

#include "profile/stack_index.hpp"

namespace flopwatch::impl {
namespace {

// At most `count` of the values exceed it.
double threshold_for(std::vector<double> values, std::size_t count) {
  if (values.size() <= count) return -1;
  const auto last = values.begin() + static_cast<std::ptrdiff_t>(count);
  std::nth_element(values.begin(), last, values.end(), std::greater{});
  return *last;
}

// Copies stacks with fewer nodes. Each node that stays may gain one for its rare stacks.
class StackPruner {
 public:
  StackPruner(const Stacks& all, Stacks& kept) : all_{all}, kept_{kept}, index_{kept} {}

  void prune(std::size_t most_whole, std::size_t most_shortened) {
    const std::vector<double> inclusive = all_.inclusive_seconds();
    const double threshold = threshold_for(inclusive, most_whole);
    std::vector<std::uint32_t> places;  // of the node, or else of its nearest ancestor that stays
    std::vector<bool> stays;
    for (const StackNode& node : all_.nodes) {
      const bool is_root = node.parent == no_position;
      const bool parent_stays = is_root || stays[node.parent];
      const std::uint32_t parent = is_root ? no_position : places[node.parent];
      stays.push_back(is_root || (parent_stays && inclusive[places.size()] > threshold));
      if (stays.back()) {
        places.push_back(index_.node(parent, keep_scope(node.scope), node.location));
        index_.time_of(places.back()).add(node.own);
        continue;
      }
      places.push_back(parent);
      if (node.own != SampledTime{}) dropped_[{parent, parent_stays, node.scope}].add(node.own);
    }
    add_dropped(most_shortened);
    for (const auto& [ticks, node, seconds] : all_.timed) {
      if (stays[node]) kept_.timed.push_back({ticks, places[node], seconds});
    }
  }

 private:
  std::uint32_t keep_scope(std::uint32_t scope) {
    const std::uint32_t place = index_.scope(all_, scope);
    kept_.scopes[place].ranks = all_.scopes[scope].ranks;
    kept_.scopes[place].seconds = all_.scopes[scope].seconds;
    return place;
  }

  void add_dropped(std::size_t most_shortened) {
    std::vector<double> seconds;
    seconds.reserve(dropped_.size());
    for (const auto& [key, time] : dropped_) seconds.push_back(time.seconds);
    const double threshold = threshold_for(std::move(seconds), most_shortened);
    const std::uint32_t rare = index_.scope(scope::rare_stacks());
    for (const auto& [key, time] : dropped_) {
      const auto [ancestor, is_its_child, scope] = key;
      const bool keeps_name = time.seconds > threshold && all_.scopes[scope].is_code() &&
                              all_.scopes[scope].kind != ScopeKind::gap;
      const bool skips_gap = (keeps_name && is_its_child) || kept_.nodes[ancestor].scope == rare;
      std::uint32_t place = skips_gap ? ancestor : index_.node(ancestor, rare);
      if (keeps_name) place = index_.node(place, keep_scope(scope));
      index_.time_of(place).add(time);
    }
  }

  const Stacks& all_;
  Stacks& kept_;
  StackIndex index_;
  std::map<std::tuple<std::uint32_t, bool, std::uint32_t>, SampledTime> dropped_;
};

}  // namespace

std::vector<double> Stacks::inclusive_seconds() const {
  std::vector<double> sums(nodes.size());
  for (std::size_t i = nodes.size(); i-- > 0;) {
    sums[i] += nodes[i].own.seconds;
    if (nodes[i].parent != no_position) sums[nodes[i].parent] += sums[i];
  }
  return sums;
}

std::vector<bool> Stacks::are_of_other_threads() const {
  std::vector<bool> flags;
  flags.reserve(nodes.size());
  for (const StackNode& node : nodes) {
    flags.push_back(node.parent != no_position ? flags[node.parent]
                                               : scope_of(node).kind == ScopeKind::other_threads);
  }
  return flags;
}

void limit_stacks(Stacks& stacks, std::size_t max_nodes) {
  if (stacks.nodes.size() <= max_nodes) return;
  Stacks kept{stacks.ranks, stacks.rate, stacks.remarks, {}, {}, {}, stacks.current};
  StackPruner{stacks, kept}.prune(max_nodes * 5 / 16, max_nodes / 4);
  stacks = std::move(kept);
}

void join_part(Stacks& into, Stacks& from) {
  constexpr std::size_t most_remarks = 8;
  for (std::string& remark : from.remarks) {
    if (into.remarks.size() < most_remarks && std::ranges::count(into.remarks, remark) == 0)
      into.remarks.push_back(std::move(remark));
  }
  into.current.clear();
  into.timed.clear();
  into.ranks += from.ranks;
  if (into.rate == 0) into.rate = from.rate;
  if (from.nodes.empty()) return;

  StackIndex index{into};
  std::vector<std::uint32_t> scopes;
  scopes.reserve(from.scopes.size());
  for (const Scope& theirs : from.scopes) {
    scopes.push_back(index.scope(from, static_cast<std::uint32_t>(scopes.size())));
    Scope& ours = into.scopes[scopes.back()];
    if (theirs.ranks == 0) continue;
    ours.seconds = ours.ranks > 0 ? joined(ours.seconds, theirs.seconds) : theirs.seconds;
    ours.ranks += theirs.ranks;
  }
  std::vector<std::uint32_t> places;
  places.reserve(from.nodes.size());
  for (const StackNode& node : from.nodes) {
    places.push_back(index.node(node.parent != no_position ? places[node.parent] : no_position,
                                scopes[node.scope], node.location));
    index.time_of(places.back()).add(node.own);
  }
  limit_stacks(into);
}

void keep_rank_of_part(Stacks& part, Rank /*rank*/) { part = {}; }

}  // namespace flopwatch::impl
