#include "handlers/thread_tree.hpp"

#include <algorithm>
#include <bit>
#include <string>

#include "handlers/thread_summary.hpp"
#include "profile/tree_index.hpp"

namespace flopwatch::impl {

ThreadTree::ThreadTree(Logger& logger, std::uint32_t slot)
    : totals_{logger.threads().find(slot)->totals()}, logger_{logger}, is_main_{slot == 0} {
  current_.set(
      &nodes_.reach(0, nullptr, is_main_ ? NodeKind::stage : NodeKind::other_threads, 0, 0U));
  start(logger.clock().now());
  running_.set(false);
}

// Each amount leaves the running part before it joins the node, so a reader can miss it for an
// instant but never count it twice. Ticks are not clamped: a step back is made up by the next step,
// and readers clamp the sum.
[[gnu::always_inline]] inline void ThreadTree::move_from(Node& left, Node& entered, Ticks now) {
  const Ticks stayed = now - since_.own();
  since_.set(now);
  left.ticks.add(stayed);
  current_.set(&entered);
  const double flops = totals_[metric::flops];
  const double credited = flops_credited_.own();
  if (std::bit_cast<std::uint64_t>(flops) != std::bit_cast<std::uint64_t>(credited)) {
    flops_credited_.set(flops);
    left.flops.add(flops - credited);
  }
}

[[gnu::always_inline]] inline bool ThreadTree::try_begin(const Call& call) {
  const std::uint32_t event = position(call.event());
  if (event >= known_events_ || other_metrics_moved()) [[unlikely]] {
    return false;
  }
  Node& current = *current_.own();
  Node& node = *last_nodes_[event];
  if (node.parent != &current) [[unlikely]] {
    return false;
  }
  node.call = &call;
  node.calls.add(1);
  move_from(current, node, call.start());
  return true;
}

[[gnu::always_inline]] inline bool ThreadTree::try_end(const Call& call, Ticks now) {
  Node& node = *current_.own();
  if (node.call != &call || other_metrics_moved()) [[unlikely]] {
    return false;
  }
  move_from(node, *node.parent, now);
  return true;
}

void ThreadTree::begin(const Call& call) {
  if (!try_begin(call)) begin_slowly(call);
}

void ThreadTree::end(const Call& call, Ticks now) {
  if (!try_end(call, now)) end_slowly(call, now);
}

// The tree and the summary, inlined into one call.
class ThreadTree::Paired final : public Listener {
 public:
  Paired(ThreadTree& tree, ThreadSummary& other) : tree_{tree}, other_{other} {}

  void begin(const Call& call) override {
    return tree_.try_begin(call) ? other_.begin(call) : begin_both(call);
  }
  void end(const Call& call, Ticks now) override {
    return tree_.try_end(call, now) ? other_.end(call, now) : end_both(call, now);
  }
  bool takes_repeats() const override { return true; }
  void repeat(const Call& call, std::uint32_t times) override {
    other_.repeat(call, times);
    if (Node& node = *tree_.current_.own(); node.call == &call) node.calls.add(times);
  }
  void freeze(const Call& call, Ticks now) override { other_.freeze(call, now); }
  void thaw(const Call& call, Ticks now) override { other_.thaw(call, now); }

 private:
  [[gnu::noinline]] void begin_both(const Call& call) {
    other_.begin(call);
    tree_.begin_slowly(call);
  }
  [[gnu::noinline]] void end_both(const Call& call, Ticks now) {
    other_.end(call, now);
    tree_.end_slowly(call, now);
  }

  ThreadTree& tree_;
  ThreadSummary& other_;
};

std::unique_ptr<Listener> ThreadTree::paired_with(Listener& other) {
  auto* summary = dynamic_cast<ThreadSummary*>(&other);
  return summary != nullptr ? std::make_unique<Paired>(*this, *summary) : nullptr;
}

void ThreadTree::move_to(Node& next, Ticks now) {
  if (other_metrics_moved()) credit_other_metrics(*current_.own());
  move_from(*current_.own(), next, now);
}

void ThreadTree::credit_other_metrics(Node& node) {
  changes_credited_ = totals_.changes();
  if (credited_.size() < totals_.size()) credited_.reach(totals_.size() - 1);
  Published<double>* const credited = &credited_[0];
  totals_.for_each_but_flops([&](MetricId id, double total) {
    const double earlier = credited[id].own();
    if (std::bit_cast<std::uint64_t>(total) == std::bit_cast<std::uint64_t>(earlier)) return;
    credited[id].set(total);
    node.other_metrics.reach(id).add(total - earlier);
  });
}

[[gnu::noinline]] void ThreadTree::begin_slowly(const Call& call) {
  const std::uint32_t event = position(call.event());
  if (event >= known_events_) {
    const HostGuard guard;
    last_nodes_.resize(event + 1, nodes_.own(0));  // the root is no node's child
    known_events_ = event + 1;
  }
  Node* node = last_nodes_[event];
  if (node->parent != current_.own())
    node = child_of(*current_.own(), NodeKind::event, call.event());
  if (node == nullptr) {
    const HostGuard guard;
    return folded_calls_.push_back(&call);
  }
  last_nodes_[event] = node;
  node->call = &call;
  node->calls.add(1);
  move_to(*node, call.start());
}

[[gnu::noinline]] void ThreadTree::end_slowly(const Call& call, Ticks now) {
  // Most calls come here only because they hold a call of MPI or a counter.
  if (Node& node = *current_.own(); node.call == &call && call.others_gain.empty()) {
    credit_other_metrics(node);
    return move_from(node, *node.parent, now);
  }
  end_out_of_turn(call, now);
}

[[gnu::noinline]] void ThreadTree::end_out_of_turn(const Call& call, Ticks now) {
  const auto folded = std::find(folded_calls_.rbegin(), folded_calls_.rend(), &call);
  if (folded != folded_calls_.rend()) return void(folded_calls_.erase(std::next(folded).base()));

  Node* node = current_.own();
  while (node != nullptr && node->call != &call) node = node->parent;
  if (node == nullptr) return;
  call.others_gain.for_each(
      [&](MetricId id, double gain) { node->from_others.reach(id).add(gain); });
  close(*node, now);
}

void ThreadTree::push(StageId stage, Ticks now) {
  if (is_main_ && stage == main_stage && !std::exchange(main_stage_pushed_, true)) return;
  Node* node = folded_pushes_ == 0 ? child_of(*current_.own(), NodeKind::stage, stage) : nullptr;
  if (node == nullptr) return void(++folded_pushes_);
  node->calls.add(1);
  move_to(*node, now);
}

void ThreadTree::pop(StageId /*stage*/, Ticks now) {
  if (folded_pushes_ > 0) return void(--folded_pushes_);
  const Node* node = current_.own();
  while (node->parent != nullptr && node->kind != NodeKind::stage) node = node->parent;
  if (node->parent != nullptr) return close(*node, now);
  main_stage_pushed_ = false;
}

// What overlaps `node` is still open, and goes on below the parent without counting another call.
void ThreadTree::close(const Node& node, Ticks now) {
  Node* next = node.parent;
  if (current_.own() != &node) {
    const HostGuard guard;
    std::vector<std::pair<const Node*, const Call*>> overlapping;
    for (const Node* open = current_.own(); open != &node; open = open->parent) {
      overlapping.emplace_back(open, open->call);
    }
    std::reverse(overlapping.begin(), overlapping.end());
    for (const auto& [open, call] : overlapping) {
      if (Node* continued = child_of(*next, open->kind, open->id)) {
        continued->call = call;
        next = continued;
      } else if (open->kind == NodeKind::stage) {
        ++folded_pushes_;
      }
    }
  }
  move_to(*next, now);
}

ThreadTree::Node* ThreadTree::child_of(Node& parent, NodeKind kind, std::int32_t id) {
  const std::uint64_t key = node_key(parent.number, kind, position(id));
  if (const auto known = children_.find(key); known != children_.end()) return known->second;
  if (parent.depth == max_depth) return nullptr;

  const HostGuard guard;
  const std::uint32_t number = nodes_.size();
  if (number > max_nodes) {
    logger_.misuses().report(FLOPWATCH_OVER_LIMIT,
                             "a thread's call tree is past its limit of " +
                                 std::to_string(max_nodes) +
                                 " nodes; the call was counted as part of its caller");
    return nullptr;
  }
  return children_[key] = &nodes_.reach(number, &parent, kind, id, number);
}

// What happened while the handler was stopped is credited to nobody.
void ThreadTree::start(Ticks now) {
  since_.set(now);
  flops_credited_.set(totals_[metric::flops]);
  changes_credited_ = totals_.changes();
  totals_.for_each_but_flops([this](MetricId id, double total) { credited_.reach(id).set(total); });
  running_.set(true);
}

// Open calls end here, so that their real ends find nothing.
void ThreadTree::stop(Ticks now) {
  move_to(*nodes_.own(0), now);
  running_.set(false);
}

std::vector<ThreadTree::Reading> ThreadTree::read() const {
  // If the thread keeps moving, its stay at the current node is too short to matter.
  for (int attempts_left = 3;; --attempts_left) {
    const Ticks since = since_.get();
    std::vector<Reading> nodes;
    while (const Node* node = nodes_.find(static_cast<std::uint32_t>(nodes.size()))) {
      nodes.push_back(
          {node->parent != nullptr ? node->parent->number : 0, node->kind, node->id, {}, {}});
      Values& values = nodes.back().values;
      add_all(values, node->other_metrics.get());
      values.set(metric::flops, node->flops.get());
      values.set(metric::time, static_cast<double>(elapsed(0, node->ticks.get())));
      values.set(metric::count, static_cast<double>(node->calls.get()));
      add_all(nodes.back().from_others, node->from_others.get());
    }
    if (attempts_left > 0 && running_.get()) add_running_part(nodes);
    if (attempts_left > 0 && since_.get() != since) continue;
    if (!is_main_) nodes.front().values = {};  // between its events, the thread may well be idle
    return nodes;
  }
}

void ThreadTree::add_running_part(std::vector<Reading>& nodes) const {
  const std::uint32_t number = current_.get()->number;
  if (number >= nodes.size()) return;
  Values& values = nodes[number].values;
  values.add(metric::time, static_cast<double>(elapsed(since_.get(), logger_.clock().now())));
  values.add(metric::flops, totals_[metric::flops] - flops_credited_.get());
  const auto credited = credited_.get();
  totals_.for_each_but_flops([&](MetricId id, double total) {
    values.add(id, total - (id < credited.size() ? credited[id].get() : 0));
  });
}

}  // namespace flopwatch::impl
