#include "handlers/tree.hpp"

#include <algorithm>

#include "profile/tree_index.hpp"

namespace flopwatch::impl {
namespace {

using NodeReadings = std::vector<ThreadTree::Reading>;

// Turns each node's own values into inclusive ones. Children come after their parents.
void add_up(NodeReadings& nodes) {
  std::vector<Values> others_below(nodes.size());
  for (std::size_t i = nodes.size(); i-- > 0;) {
    ThreadTree::Reading& node = nodes[i];
    // The others' work is known for finished calls only, and then includes that of the children.
    Values others = std::move(others_below[i]);
    node.from_others.for_each(
        [&](MetricId id, double own) { others.set(id, std::max(others[id], own)); });
    if (i > 0) {
      Values& parent = nodes[node.parent].values;
      const double calls = parent[metric::count];
      parent.add(node.values);
      parent.set(metric::count, calls);
      others_below[node.parent].add(others);
    }
    node.values.add(others);
  }
}

bool has_name(const Profile& profile, const ThreadTree::Reading& node) {
  return position(node.id) <
         (node.kind == NodeKind::event ? profile.events.size() : profile.stages.size());
}

}  // namespace

void Tree::contribute(Profile& profile, Rank rank) const {
  TreeIndex index{profile.tree};
  std::vector<Values> sums(1);
  index.reach(no_parent, NodeKind::stage, position(main_stage));
  sums[0].set(metric::count, 1);

  threads_.for_each([&](const ThreadTree& thread) {
    NodeReadings nodes = thread.read();
    if (!thread.is_main() && nodes.size() == 1) return;
    add_up(nodes);
    std::vector<std::uint32_t> places(nodes.size(), no_parent);
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      const ThreadTree::Reading& node = nodes[i];
      // What was registered after the profile's names were taken stays part of its parent.
      if (i > 0 && (places[node.parent] == no_parent || !has_name(profile, node))) continue;
      places[i] =
          index.reach(i > 0 ? places[node.parent] : no_parent, node.kind, position(node.id));
      sums.resize(profile.tree.size());
      sums[places[i]].add(node.values);
      if (i == 0) sums[places[i]].set(metric::count, 1);
    }
  });

  const double seconds_per_tick = logger_.clock().seconds_per_tick();
  for (std::size_t i = 0; i < sums.size(); ++i) {
    Values& values = sums[i];
    values.clear(profile.metrics.size());
    ticks_to_seconds(values, seconds_per_tick);
    if (i == 0 && profile.ranks() == 0)
      profile.total = Cell::of_rank(rank, with_run_metrics(values));
    profile.tree[i].cell = Cell::of_rank(rank, std::move(values));
  }
}

}  // namespace flopwatch::impl
