#include "handlers/thread_tree.hpp"

#include <algorithm>
#include <string>

#include "profile/tree_index.hpp"

namespace flopwatch::impl {

ThreadTree::ThreadTree(Logger& logger, std::uint32_t slot)
    : totals_{logger.threads().find(slot)->totals()}, logger_{logger}, is_main_{slot == 0} {
  current_.set(
      &nodes_.reach(0, nullptr, is_main_ ? NodeKind::stage : NodeKind::other_threads, 0, 0U));
  start(logger.clock().now());
  running_.set(false);
}

[[gnu::always_inline]] inline void ThreadTree::move_to(Node& next, Ticks now) {
  const std::uint64_t sequence = sequence_.own();
  Node& node = *current_.own();
  const double flops = totals_[metric::flops];
  sequence_.set(sequence + 1);
  node.ticks.add(elapsed(since_.own(), now));
  node.flops.add(flops - flops_credited_.own());
  since_.set(now);
  flops_credited_.set(flops);
  current_.set(&next);
  if (totals_.changes() != changes_credited_) [[unlikely]] {
    return credit_other_metrics(node);
  }
  sequence_.set(sequence + 2);
}

// Finishes a move.
[[gnu::noinline]] void ThreadTree::credit_other_metrics(Node& node) {
  const EndOfWriting end_of_writing{sequence_};
  changes_credited_ = totals_.changes();
  totals_.for_each_but_flops([&](MetricId id, double total) {
    Published<double>& credited = credited_.reach(id);
    if (total == credited.own()) return;
    node.other_metrics.reach(id).add(total - credited.own());
    credited.set(total);
  });
}

void ThreadTree::begin(const Call& call) {
  const std::uint32_t event = position(call.site->event);
  Node* node = event < last_nodes_.size() ? last_nodes_[event] : nullptr;
  if (node == nullptr || node->parent != current_.own()) [[unlikely]] {
    return begin_slowly(call);
  }
  node->call = &call;
  node->calls.add(1);
  move_to(*node, call.start());
}

void ThreadTree::end(const Call& call, Ticks now) {
  Node& node = *current_.own();
  if (node.call != &call || !call.others_gain.numbers.empty()) [[unlikely]] {
    return end_slowly(call, now);
  }
  move_to(*node.parent, now);
}

[[gnu::noinline]] void ThreadTree::begin_slowly(const Call& call) {
  const EventId event = call.site->event;
  Node* node = child_of(*current_.own(), NodeKind::event, event);
  if (node == nullptr || position(event) >= last_nodes_.size()) {
    const HostGuard guard;
    if (node == nullptr) return folded_calls_.push_back(&call);
    last_nodes_.resize(position(event) + 1);
  }
  last_nodes_[position(event)] = node;
  begin(call);
}

[[gnu::noinline]] void ThreadTree::end_slowly(const Call& call, Ticks now) {
  const auto folded = std::find(folded_calls_.rbegin(), folded_calls_.rend(), &call);
  if (folded != folded_calls_.rend()) return void(folded_calls_.erase(std::next(folded).base()));

  Node* node = current_.own();
  while (node != nullptr && node->call != &call) node = node->parent;
  if (node == nullptr) return;
  for (MetricId id = call.others_gain.size(); id-- > 0;) {
    if (call.others_gain[id] != 0) node->from_others.reach(id).add(call.others_gain[id]);
  }
  leave(*node, now);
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
  if (node->parent != nullptr) return leave(*node, now);
  main_stage_pushed_ = false;
}

// What overlaps `node` is still open, and goes on below the parent without counting another call.
void ThreadTree::leave(const Node& node, Ticks now) {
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
    const std::uint64_t sequence = sequence_.get();
    std::vector<Reading> nodes;
    while (const Node* node = nodes_.find(static_cast<std::uint32_t>(nodes.size()))) {
      nodes.push_back(
          {node->parent != nullptr ? node->parent->number : 0, node->kind, node->id, {}, {}});
      Values& values = nodes.back().values;
      add_all(values, node->other_metrics.get());
      values.set(metric::flops, node->flops.get());
      values.set(metric::time, static_cast<double>(node->ticks.get()));
      values.set(metric::count, static_cast<double>(node->calls.get()));
      add_all(nodes.back().from_others, node->from_others.get());
    }
    if (attempts_left > 0 && running_.get()) add_running_part(nodes);
    if (attempts_left > 0 && (sequence_.get() != sequence || sequence % 2 != 0)) continue;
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
