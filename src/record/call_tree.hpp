#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "record/node.hpp"
#include "record/timing_budget.hpp"

namespace flopwatch::impl {

// One thread's calling-context tree, and its only record of what is open: the path from a root to
// the current node. Time is kept with the children, and work goes to the current node only.
//
// Calls past the limits wait on a stack of their own. They are part of the node that they are made
// from, and flat nodes keep the summary exact.
class CallTree {
 public:
  static constexpr std::uint32_t max_depth = 1024;
  static constexpr std::uint32_t max_nodes = 1 << 20;
  // Unless a handler reads paths. Recursion and overlaps can make them without end.
  static constexpr std::uint32_t max_nodes_of_site = 512;

  struct OpenCall {
    NodeLabel label;
    Ticks start;
    Frame* frame = nullptr;
    std::uint32_t calls = 0;  // to be counted; none for one that only goes on in another place
  };

  CallTree(const NodeLabel& root, Ticks now, CoarseClock& coarse_clock, std::uint64_t seed);

  // The fast path. These give null or false and do nothing unless they apply, and must not be
  // called while the tree overflows.
  template <class Clock>
  [[gnu::always_inline]] Node* try_begin(Tag tag, const Clock& clock) {
    return try_begin(tag, clock, [](Node& /*node*/) {});
  }
  // What `prepare` does to the node is done while the processor waits for the clock.
  template <class Clock, class Prepare>
  [[gnu::always_inline]] Node* try_begin(Tag tag, const Clock& clock, Prepare prepare) {
    Node& node = likely_child(tag);
    SiteMode mode{};
    if (!can_enter(node, tag, mode)) [[unlikely]] {
      return nullptr;
    }
    node.calls.add(1);
    prepare(node);
    const Ticks now = clock.now();
    enter(node, mode, now, now);
    return &node;
  }
  template <class Clock>
  [[gnu::always_inline]] bool try_end(Tag tag, const Clock& clock) {
    Node& node = current();
    if (node.tag != tag) [[unlikely]] {
      return false;
    }
    leave(node, clock.now());
    return true;
  }

  // The same while the budget is on. Any call that it may have left untimed must end through them.
  enum class Begun : std::uint8_t { no, timed, untimed };
  template <class Clock>
  [[gnu::always_inline]] Begun try_begin_in_budget(Tag tag, const Clock& clock) {
    // Finding it by its parent would make each call wait for the one before.
    Node*& recent = recent_[static_cast<std::uint8_t>(tag)];
    Node* found = recent;
    SiteMode mode{};
    if (!can_enter(*found, tag, mode)) [[unlikely]] {
      recent = found = &likely_child(tag);
      if (!can_enter(*found, tag, mode)) return Begun::no;
    }
    Node& node = *found;
    const Node::Countdown countdown = node.countdown.own();
    if (countdown > 0) [[likely]] {
      enter_untimed(node, mode, countdown);
      return Begun::untimed;
    }
    if (countdown == 0) [[unlikely]] {
      return Begun::no;
    }
    node.countdown.set(static_cast<Node::Countdown>(countdown + 1));
    node.calls.add(1);
    const Ticks now = clock.now();
    enter(node, mode, now, now);
    return Begun::timed;
  }
  // Only the commonest case of that. `may` is asked last.
  template <class May>
  [[gnu::always_inline]] bool try_repeat_untimed(Tag tag, May may) {
    Node& node = *recent_[static_cast<std::uint8_t>(tag)];
    SiteMode mode{};
    const Node::Countdown countdown = node.countdown.own();
    if (countdown <= 0 || !can_enter(node, tag, mode) || !may()) [[unlikely]] {
      return false;
    }
    enter_untimed(node, mode, countdown);
    return true;
  }
  template <class Clock>
  [[gnu::always_inline]] bool try_end_in_budget(Tag tag, const Clock& clock) {
    Node& node = current();
    if (node.tag != tag) [[unlikely]] {
      return false;
    }
    if (node.is_untimed.own()) [[likely]] {
      leave_untimed(node);
    } else {
      leave(node, clock.now());
    }
    return true;
  }
  // These two also take the calls that those leave to the budget.
  Begun begin_in_budget(Tag tag, const TickSource& clock);
  template <class Clock>
  bool try_end_estimated(Tag tag, const Clock& clock) {
    Node& node = current();
    if (node.tag != (tag | tag::estimated)) return false;
    leave_estimated(node, now_in_order(clock));
    return true;
  }
  TimingBudget& budget() { return budget_; }

  // Returns whether try_begin may now succeed where it has failed.
  bool prepare_begin(Tag tag);
  [[gnu::always_inline]] void leave(Ticks now) { leave(current(), now); }
  // For a caller that has the current node at hand.
  [[gnu::always_inline]] void leave(Node& node, Ticks now) {
    node.timer.stop(now);
    current_.set(node.parent);
  }
  [[gnu::always_inline]] void leave_untimed(Node& node) {
    node.is_untimed.set(false);
    current_.set(node.parent);
  }
  void leave_estimated(Node& node, Ticks now) {
    leave(node, now);
    budget_.finish_call(node, now);
  }

  Node& current() { return *current_.own(); }
  const NodeLabel& root() const { return root_->label; }
  bool overflows() const { return !overflow_.empty(); }
  std::size_t depth() const { return current_.own()->depth + overflow_.size(); }
  // Nothing that is open was opened later.
  Ticks latest_start() { return overflows() ? overflow_.back().since : current().start.own(); }
  // Whether a call has found it full since the last time that this was asked.
  bool was_full() { return std::exchange(was_full_, false); }

  void add(MetricId id, double amount) {
    add_to(current(), id, amount);
    if (overflows()) [[unlikely]] {
      add_to_flat_nodes(id, amount);
    }
  }

  // Opens any call or stage.
  void push(const OpenCall& call, Ticks now);

  // Visits what is open, from the inside out, until `visit` returns true for a label and its frame.
  template <class Visit>
  bool any_open(Visit visit) const {
    if (std::any_of(overflow_.rbegin(), overflow_.rend(),
                    [&](const auto& each) { return visit(each.call.label, each.call.frame); }))
      return true;
    for (const Node* node = current_.own(); node->parent != nullptr; node = node->parent) {
      if (node->label.role != NodeRole::hidden_stage && visit(node->label, node->frame))
        return true;
    }
    return false;
  }

  // Closes the innermost that matches. What was opened inside it goes on below its parent.
  template <class Match>
  std::optional<OpenCall> remove(Match matches, Ticks now) {
    if (const Node& top = current();
        !overflows() && top.parent != nullptr && matches(top.label, top.frame))
      return pop(now);
    const auto past_limits = std::find_if(
        overflow_.rbegin(), overflow_.rend(),
        [&](const Overflow& each) { return matches(each.call.label, each.call.frame); });
    if (past_limits != overflow_.rend() && past_limits->call.label.role == NodeRole::event)
      return remove_overflow(std::prev(past_limits.base()), now);
    if (!any_open(matches)) return std::nullopt;
    make_room_to_reopen();
    OpenCall call = pop(now);
    for (; !matches(call.label, call.frame); call = pop(now)) reopening_.push_back(call);
    reopen(now);
    return call;
  }

  // Moves all that is open below another root, after `change` has seen each of them.
  template <class Change>
  void move_to(const NodeLabel& root, Ticks now, Change change) {
    make_room_to_reopen();
    Node& next = reach(nullptr, root);
    while (depth() > 0) change(reopening_.emplace_back(pop(now)));
    current().timer.stop(now);
    enter_root(next, now);
    reopen(now);
  }

  // The rest may be called from any thread. A parent's number is below its children's.
  std::uint32_t size() const { return size_.get(); }
  const Node& innermost() const { return *current_.get(); }
  const TimingBudget& budget() const { return budget_; }
  // With the running part. An untimed call has run at least since any tick that is unanswered.
  Ticks ticks_of(const Node& node, const Clock& clock) const;
  const Node& operator[](std::uint32_t number) const {
    return (*chunks_.find(number / chunk_size))[number % chunk_size];
  }
  // The others follow by `next_of_row`.
  std::uint32_t first_of_row(const Site& row) const;
  // From this one outwards come all open nodes of sites that are main_only. It may be null.
  const Node* last_main_only() const {
    return last_entered_[static_cast<std::size_t>(SiteMode::main_only)].get();
  }
  const Node* outer_of(const Node& node) const {
    return node.is_flat ? &(*this)[node.next_sibling.get()] : node.parent;
  }

 private:
  static constexpr std::uint32_t chunk_size = 32;
  using Chunk = std::array<Node, chunk_size>;

  struct Overflow {
    OpenCall call;
    Ticks since;
    Node* flat;             // null unless the summary counts it
    Node* before;           // the current node
    const Node* enclosing;  // the innermost flat node so far, or else that one
  };
  struct SiteEntry {
    Published<std::uint32_t> latest_of_row;  // the node's number, plus one
    std::uint32_t nodes = 0;                 // that these observers see
    const Observers* observers = nullptr;
    std::uint64_t open_in_overflow = 0;  // equal to `overflows_` while its row is open
  };

  [[gnu::always_inline]] Node& likely_child(Tag tag) { return *first_in_bucket(current(), tag); }
  // Whether it is the current node's ordinary child for the tag, and is on, in that mode.
  [[gnu::always_inline]] bool can_enter(const Node& node, Tag tag, SiteMode& mode) {
    if (node.parent != &current() || node.tag != tag) [[unlikely]] {
      return false;
    }
    mode = node.label.site->mode.load(std::memory_order_relaxed);
    return mode != SiteMode::off_or_muted;
  }
  [[gnu::always_inline]] Node*& first_in_bucket(const Node& parent, Tag tag) {
    return buckets_[(parent.hash + static_cast<std::uint32_t>(tag)) & bucket_mask_];
  }
  [[gnu::always_inline]] void enter(Node& node, SiteMode mode, Ticks start, Ticks now) {
    node.start.set(start);
    node.timer.start(now);
    make_current(node, mode);
  }
  [[gnu::always_inline]] void enter_untimed(Node& node, SiteMode mode, Node::Countdown countdown) {
    node.countdown.set(static_cast<Node::Countdown>(countdown - 1));
    node.calls.add(1);
    node.is_untimed.set(true);
    make_current(node, mode);
  }
  [[gnu::always_inline]] void make_current(Node& node, SiteMode mode) {
    current_.set(&node);
    last_entered_[static_cast<std::size_t>(mode)].set(&node);
  }
  static void add_to(Node& node, MetricId id, double amount) {
    id == metric::flops ? node.flops.add(amount) : node.amounts.add(id, amount);
  }
  void add_to_flat_nodes(MetricId id, double amount);

  void enter_root(Node& root, Ticks now);
  OpenCall pop(Ticks now);
  void make_room_to_reopen();
  void reopen(Ticks now);
  void push_overflow(const OpenCall& call, Ticks now);
  OpenCall remove_overflow(std::vector<Overflow>::iterator place, Ticks now);
  void mark_rows_on_path();
  void move_between_hidden_stages(Node& next, Ticks now);

  Node*& bucket_of(const Node* parent, const NodeLabel& label);
  static void put_first(Node& node, Node*& bucket);
  Node* find(const Node* parent, const NodeLabel& label);
  Node& reach(Node* parent, const NodeLabel& label);
  Node& make(Node* parent, const NodeLabel& label);
  bool has_room_for(const NodeLabel& label);
  void rehash(std::size_t buckets);
  Node& own(std::uint32_t number) {
    return (*chunks_.own(number / chunk_size))[number % chunk_size];
  }

  // What every begin and end touches comes first. Each bucket's first node is the last one used.
  Published<Node*> current_;
  Node** buckets_ = nullptr;
  std::uint32_t bucket_mask_ = 0;
  std::vector<Overflow> overflow_;
  std::array<Published<const Node*>, 2 * static_cast<std::size_t>(SiteMode::main_only)>
      last_entered_;

  const Node* root_ = nullptr;
  bool was_full_ = false;
  std::vector<Node*> bucket_storage_;
  std::vector<OpenCall> reopening_;  // the innermost first
  Published<std::uint32_t> size_;
  PublishedTable<Chunk> chunks_;
  std::uint64_t overflows_ = 0;  // how often it has begun to overflow
  PublishedVector<SiteEntry> sites_;
  TimingBudget budget_;
  std::array<Node*, 256> recent_{};  // by the low byte of the tag
};

}  // namespace flopwatch::impl
