#include "record/tree_reading.hpp"

#include <algorithm>

#include "record/logger.hpp"

namespace flopwatch::impl {
namespace {

// The flops are of the counted calls, of which the last may be under way. A writer that is very
// busy must not hold up a reader, so it gives up on that in the end.
Values own_work_of(const Node& node, double ticks) {
  std::uint64_t calls = node.calls.get();
  double flops = 0;
  for (int attempts_left = 1024; attempts_left > 0; --attempts_left) {
    flops = node.flops.get();
    if (std::exchange(calls, node.calls.get()) == calls) break;
  }
  Values values;
  values.set(metric::flops, flops);
  values.set(metric::count, static_cast<double>(calls));
  node.amounts.add_to(values);
  if (node.label.is_mpi()) {
    values.add(metric::mpi_calls, static_cast<double>(calls));
    values.add(metric::mpi_time, ticks);
  }
  return values;
}

}  // namespace

TreeReading::TreeReading(const Recorder& thread) : thread_{thread} {
  const CallTree& tree = thread.tree();
  const std::uint32_t size = tree.size();
  entries_.reserve(size);
  for (std::uint32_t number = 0; number < size; ++number) {
    const Node& node = tree[number];
    entries_.push_back({&node, node.parent != nullptr ? node.parent->number : no_node, {}});
  }
  read_values();
}

TreeReading::TreeReading(const Recorder& thread, const Node& top)
    : thread_{thread}, entries_{{&top, no_node, {}}} {
  const CallTree& tree = thread.tree();
  for (std::uint32_t parent = 0; parent < entries_.size(); ++parent) {
    for (std::uint32_t child = entries_[parent].node->first_child.get(); child != no_node;
         child = tree[child].next_sibling.get())
      entries_.push_back({&tree[child], parent, {}});
  }
  read_values();
}

// Children are read before their parent, so that it is not the smaller while the thread goes on.
void TreeReading::read_values() {
  const Logger& logger = thread_.logger();
  const CallTree& tree = thread_.tree();
  std::vector<Ticks> ticks(entries_.size());
  for (std::size_t i = entries_.size(); i-- > 0;)
    ticks[i] = tree.ticks_of(*entries_[i].node, logger.clock());
  if (tree.budget().may_have_estimates()) fit_estimates(ticks);

  std::vector<Ticks> in_children(entries_.size());
  for (std::size_t i = entries_.size(); i-- > 0;) {
    Entry& entry = entries_[i];
    const Ticks whole = std::max(ticks[i], in_children[i]);
    entry.values = own_work_of(*entry.node, static_cast<double>(whole));
    logger.tallies().add_to(*entry.node, entry.values);
    entry.values.set(metric::time, static_cast<double>(whole - in_children[i]));
    if (entry.parent != no_node) in_children[entry.parent] += whole;
    if (!logger.has_limited_timing() || !entry.node->label.is_event()) continue;
    const auto [untimed, error] = tree.budget().uncertainty_of(*entry.node);
    const double timed = entry.values[metric::count] - static_cast<double>(untimed);
    entry.values.set(metric::timed_calls, std::max(timed, 0.0));
    entry.values.set(metric::time_error, error * error);
  }
}

// An estimate grows to hold its children, and shrinks to fit into a parent that was timed exactly.
void TreeReading::fit_estimates(std::vector<Ticks>& ticks) const {
  struct Fit {
    Ticks exact = 0;  // the part of its ticks that cannot shrink
    Ticks children = 0;
    Ticks exact_in_children = 0;
  };
  std::vector<Fit> fits(entries_.size());
  for (std::size_t i = entries_.size(); i-- > 0;) {
    Fit& fit = fits[i];
    const bool is_estimate =
        thread_.tree().budget().uncertainty_of(*entries_[i].node).untimed_calls > 0;
    ticks[i] = std::max(ticks[i], is_estimate ? fit.children : fit.exact_in_children);
    fit.exact = is_estimate ? fit.exact_in_children : ticks[i];
    if (entries_[i].parent == no_node) continue;
    fits[entries_[i].parent].children += ticks[i];
    fits[entries_[i].parent].exact_in_children += fit.exact;
  }
  for (std::size_t i = 0; i < entries_.size(); ++i) {
    const std::uint32_t parent = entries_[i].parent;
    if (parent == no_node || fits[parent].children <= ticks[parent]) continue;
    const Fit& around = fits[parent];
    const double share = static_cast<double>(ticks[parent] - around.exact_in_children) /
                         static_cast<double>(around.children - around.exact_in_children);
    ticks[i] =
        fits[i].exact + static_cast<Ticks>(share * static_cast<double>(ticks[i] - fits[i].exact));
  }
}

WorkOfOthers work_of_others_for(const Recorder& thread) {
  WorkOfOthers by_node;
  if (thread.slot() != 0) return by_node;
  thread.logger().for_each_thread([&](const Recorder& other) {
    other.work_for_main().for_each(
        [&](const Node& node, const Amounts& amounts) { amounts.add_to(by_node[&node]); });
  });
  return by_node;
}

void TreeReading::add_up(const WorkOfOthers& of_others) {
  of_others_.resize(of_others.empty() ? 0 : entries_.size());
  for (std::size_t i = 0; i < of_others_.size(); ++i) {
    if (const auto found = of_others.find(entries_[i].node); found != of_others.end())
      of_others_[i] = found->second;
  }
  for (std::size_t i = entries_.size(); i-- > 0;) {
    const Entry& entry = entries_[i];
    if (entry.parent == no_node) continue;
    Values& parent = entries_[entry.parent].values;
    entry.values.for_each([&](MetricId id, double value) {
      if (!is_of_calls_alone(id)) parent.add(id, value);
    });
    if (!of_others_.empty()) of_others_[entry.parent].add(of_others_[i]);
  }
}

void TreeReading::add_work_of_others(std::uint32_t entry, Values& values) const {
  if (of_others_.empty()) return;
  values.add(of_others_[entry]);
  values.add(metric::other_threads_flops, of_others_[entry][metric::flops]);
}

Cell cell_for(const Profile& profile, Rank rank, Values values) {
  bool are_all_named = true;
  values.for_each(
      [&](MetricId id, double /*value*/) { are_all_named = id < profile.metrics.size(); });
  if (are_all_named) return Cell::of_rank(rank, std::move(values));
  Values named;
  values.for_each([&](MetricId id, double value) {
    if (id < profile.metrics.size()) named.set(id, value);
  });
  return Cell::of_rank(rank, std::move(named));
}

Values work_of(const Recorder& thread) {
  const CallTree& tree = thread.tree();
  const Clock& clock = thread.logger().clock();
  Values sums;
  for (std::uint32_t number = 0, size = tree.size(); number < size; ++number) {
    const Node& node = tree[number];
    if (node.is_flat) continue;
    sums.add(metric::flops, node.flops.get());
    node.amounts.add_to(sums);
    if (node.label.is_mpi()) {
      sums.add(metric::mpi_calls, static_cast<double>(node.calls.get()));
      sums.add(metric::mpi_time, static_cast<double>(tree.ticks_of(node, clock)));
    }
  }
  return sums;
}

}  // namespace flopwatch::impl
