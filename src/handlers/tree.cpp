#include "handlers/tree.hpp"

#include <algorithm>

#include "profile/tree_index.hpp"
#include "record/tree_reading.hpp"

namespace flopwatch::impl {
namespace {

// Adds threads' nodes to a profile's tree. Those that are not shown are part of their parents.
class TreeJoiner {
 public:
  TreeJoiner(const Handler& tree, Profile& profile)
      : tree_{tree}, profile_{profile}, index_{profile.tree} {
    reach(no_parent, NodeKind::stage, main_stage);
  }

  void add(const Recorder& thread) {
    TreeReading reading{thread};
    reading.add_up(work_of_others_for(thread));
    const auto& entries = reading.entries();
    if (thread.slot() == 0) reserve(entries.size());
    std::vector<Place> places(entries.size());
    for (std::uint32_t i = 0; i < entries.size(); ++i) {
      const NodeLabel& label = entries[i].node->label;
      Place& place = places[i];
      if (entries[i].parent == no_node) {
        place.was_running = label.role == NodeRole::root && label.is_seen_by(tree_);
        // Between its events, any other thread may well be idle.
        if (place.was_running && thread.slot() == 0) add_to(place.node = 0, reading, i);
        continue;
      }
      place = places[entries[i].parent];
      if (!is_shown(label, place.was_running)) continue;
      if (place.node == no_parent) {
        place.node = thread.slot() == 0 ? 0 : reach(no_parent, NodeKind::other_threads, 0);
        add_to(place.node, reading, i);
      }
      place.node = label.is_event() ? reach(place.node, NodeKind::event, label.site->event)
                                    : reach(place.node, NodeKind::stage, label.stage);
      add_to(place.node, reading, i);
    }
  }

  std::vector<Values>& sums() { return sums_; }

 private:
  struct Place {
    std::uint32_t node = no_parent;  // the nearest that is shown
    bool was_running = false;
  };

  // What was registered after the profile's names were taken waits for the next snapshot.
  bool is_shown(const NodeLabel& label, bool was_running) const {
    if (label.is_event()) {
      return (was_running || label.is_direct) && label.is_seen_by(tree_) &&
             position(label.site->event) < profile_.events.size();
    }
    return label.role == NodeRole::stage &&
           (label.is_direct ? label.is_seen_by(tree_) : was_running) &&
           position(label.stage) < profile_.stages.size();
  }

  void reserve(std::size_t nodes) {
    index_.reserve(nodes);
    sums_.reserve(nodes);
  }

  std::uint32_t reach(std::uint32_t parent, NodeKind kind, std::int32_t name) {
    const std::uint32_t node = index_.reach(parent, kind, position(name));
    sums_.resize(profile_.tree.size());
    return node;
  }

  void add_to(std::uint32_t node, const TreeReading& reading, std::uint32_t entry) {
    sums_[node].add(reading.entries()[entry].values);
    reading.add_work_of_others(entry, sums_[node]);
  }

  const Handler& tree_;
  Profile& profile_;
  TreeIndex index_;
  std::vector<Values> sums_;  // by node of the profile
};

std::vector<Values> join_threads(const Handler& tree, const Logger& logger, Profile& profile) {
  TreeJoiner joiner{tree, profile};
  logger.for_each_thread([&](const Recorder& thread) { joiner.add(thread); });
  return std::move(joiner.sums());
}

}  // namespace

void Tree::contribute(Profile& profile, Rank rank) const {
  std::vector<Values> sums = join_threads(*this, logger_, profile);
  const double seconds_per_tick = logger_.clock().seconds_per_tick();
  for (std::size_t i = 0; i < sums.size(); ++i) {
    TreeNode& node = profile.tree[i];
    Values values = std::move(sums[i]);
    if (node.parent == no_parent) values.set(metric::count, 1);
    ticks_to_seconds(values, seconds_per_tick);
    if (i == 0 && profile.ranks() == 0)
      profile.total = cell_for(profile, rank, with_run_metrics(values));
    node.cell = cell_for(profile, rank, std::move(values));
  }
}

}  // namespace flopwatch::impl
