#include "features/sampling/attribution.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>
#include <unordered_set>

#include "profile/stack_index.hpp"

namespace flopwatch::impl::sampling {
namespace {

class TreeFitter {
 public:
  TreeFitter(Stacks& stacks, const Profile& profile)
      : stacks_{stacks}, profile_{profile}, tree_{profile.tree}, rest_(tree_.size()) {
    for (std::uint32_t i = 0; i < tree_.size(); ++i) {
      rest_[i] += seconds_of(i);
      if (tree_[i].parent != no_parent) rest_[tree_[i].parent] -= seconds_of(i);
    }
    rest_[0] += profile.total[metric::time].sum - seconds_of(0);  // the tree may have begun later
  }

  void share_out(double stretch) {
    const std::vector<std::uint32_t> places = places_in_tree();
    std::map<std::uint32_t, double> sampled;
    for (std::size_t i = 0; i < places.size(); ++i) {
      SampledTime& own = stacks_.nodes[i].own;
      if (places[i] == no_parent) continue;
      own.seconds = own.asleep + (own.seconds - own.asleep) * stretch;
      sampled[places[i]] += own.seconds;
    }
    std::map<std::uint32_t, double> factors;
    const double period = stretch / stacks_.rate;
    for (const auto& [place, seconds] : sampled) {
      const double plausible = seconds + 4 * (period + std::sqrt(seconds * period));
      const double shared = seconds > 0 ? std::clamp(rest_[place], 0.0, plausible) : 0;
      factors[place] = seconds > 0 ? shared / seconds : 0;
      rest_[place] -= shared;
    }
    for (std::size_t i = 0; i < places.size(); ++i) {
      if (places[i] == no_parent) continue;
      stacks_.nodes[i].own.seconds *= factors[places[i]];
      stacks_.nodes[i].own.asleep *= factors[places[i]];
    }
  }

  // The shortest of a large tree's nodes go together, or the stacks would be a copy of it.
  void add_rest() {
    const double least = profile_.has_large_tree()
                             ? std::max(seconds_of(0) / largest_small_tree, 0.1 / stacks_.rate)
                             : 0;
    StackIndex index{stacks_};
    std::vector<std::uint32_t> nodes(tree_.size(), no_position);
    for (std::uint32_t i = 0; i < tree_.size(); ++i) {
      const std::uint32_t parent =
          i > 0 && tree_[i].parent != no_parent ? nodes[tree_[i].parent] : no_position;
      if (i > 0 && parent == no_position) continue;
      if (i > 0 && stacks_.scope_of(stacks_.nodes[parent]).kind == ScopeKind::gap) {
        nodes[i] = parent;
      } else {
        nodes[i] = index.node(parent, index.scope(seconds_of(i) >= least ? scope_of(tree_[i])
                                                                         : scope::rare_stacks()));
      }
      index.time_of(nodes[i]).seconds += std::max(rest_[i], 0.0);
    }
  }

 private:
  double seconds_of(std::uint32_t node) const { return tree_[node].cell[metric::time].sum; }

  const std::string& name_of(const TreeNode& node) const {
    return node.kind == NodeKind::event ? profile_.events[node.name].name
                                        : profile_.stages[node.name].name;
  }

  Scope scope_of(const TreeNode& node) const {
    if (node.kind != NodeKind::event) return {ScopeKind::stage, name_of(node)};
    const bool is_mpi = profile_.events[node.name].class_name == mpi_class;
    return {is_mpi ? ScopeKind::mpi : ScopeKind::event, name_of(node)};
  }

  // By node of the stacks: the innermost of the tree that holds it, or none for other threads.
  std::vector<std::uint32_t> places_in_tree() const {
    std::unordered_set<std::string_view> sampled;
    for (const Scope& scope : stacks_.scopes) sampled.insert(scope.name);
    std::map<std::tuple<std::uint32_t, ScopeKind, std::string>, std::uint32_t> children;
    for (std::uint32_t i = 1; i < tree_.size(); ++i) {
      if (!sampled.contains(name_of(tree_[i]))) continue;
      Scope scope = scope_of(tree_[i]);
      children.try_emplace({tree_[i].parent, scope.kind, std::move(scope.name)}, i);
    }
    std::vector<std::uint32_t> places;
    for (const StackNode& node : stacks_.nodes) {
      const Scope& scope = stacks_.scope_of(node);
      if (node.parent == no_position) {
        places.push_back(scope.kind == ScopeKind::stage ? 0 : no_parent);
        continue;
      }
      const std::uint32_t outer = places[node.parent];
      const auto child = children.find({outer, scope.kind, scope.name});
      places.push_back(outer != no_parent && child != children.end() ? child->second : outer);
    }
    return places;
  }

  Stacks& stacks_;
  const Profile& profile_;
  const std::vector<TreeNode>& tree_;
  std::vector<double> rest_;  // of each node's own time
};

}  // namespace

Stacks fitted_to_tree(Stacks sampled, const Profile& profile, double stretch) {
  if (profile.tree.empty()) return sampled;
  TreeFitter fitter{sampled, profile};
  fitter.share_out(stretch);
  fitter.add_rest();
  return sampled;
}

void note_own_times(Stacks& stacks, Rank rank) {
  const auto to_microseconds = [](double& seconds) { seconds = std::round(seconds * 1e6) / 1e6; };
  const std::vector<bool> of_others = stacks.are_of_other_threads();
  std::vector<double> seconds(stacks.scopes.size());
  for (std::size_t i = 0; i < stacks.nodes.size(); ++i) {
    StackNode& node = stacks.nodes[i];
    to_microseconds(node.own.seconds);
    to_microseconds(node.own.asleep);
    if (!of_others[i]) seconds[node.scope] += node.own.seconds;
  }
  for (std::size_t i = 0; i < seconds.size(); ++i) {
    if (seconds[i] == 0 || !stacks.scopes[i].is_code()) continue;
    to_microseconds(seconds[i]);
    stacks.scopes[i].ranks = 1;
    stacks.scopes[i].seconds = uniform_spread(seconds[i], rank);
  }
}

}  // namespace flopwatch::impl::sampling
