#include "record/call_tree.hpp"

#include <algorithm>
#include <bit>

namespace flopwatch::impl {
namespace {

// It stands in each empty bucket, so that the fast path needs no test for one.
constinit Node no_entry;

std::uint32_t hash_of(std::uint64_t number) {
  return static_cast<std::uint32_t>(number * 0x9e37'79b9'7f4a'7c15U >> 32);
}

Tag ordinary_tag(const NodeLabel& label) {
  if (label.role == NodeRole::mpi_call) return tag::of_mpi_call;
  if (label.role == NodeRole::mpi_event) return tag::of_mpi_event(label.site->event);
  return label.role == NodeRole::event ? tag::of_event(label.site->event)
                                       : tag::none | position(label.stage);
}

// Whether it is the label that a begin gives a call of an event that is on.
bool is_ordinary(const NodeLabel& label, const Node& parent, const NodeLabel& root) {
  if (!label.is_event()) return true;
  const Node* stage = &parent;
  while (!stage->label.sets_stage()) stage = stage->parent;
  return !root.is_frozen && !label.is_direct && label.counted_row() == label.site &&
         label.observers == root.observers && label.site->stage == stage->label.stage;
}

bool is_at_or_above(const Node* node, const Site* row) {
  while (node != nullptr && node->label.counted_row() != row) node = node->parent;
  return node != nullptr;
}

template <class Item>
void make_room_for(std::size_t size, std::vector<Item>& items) {
  if (size <= items.capacity()) return;
  const HostGuard guard;
  items.reserve(2 * size);
}

}  // namespace

// A reading of the clock belongs to a word only if that is the same before and after it.
Ticks Timer::read(const Clock& clock) const {
  std::uint64_t word = word_.get();
  for (int attempts_left = 64; (word & running) != 0; --attempts_left) {
    const Ticks now = clock.now();
    if (std::exchange(word, word_.get()) == word || attempts_left == 0) return ticks_at(word, now);
  }
  return ticks_at(word, 0);
}

CallTree::CallTree(const NodeLabel& root, Ticks now, CoarseClock& coarse_clock, std::uint64_t seed)
    : budget_{coarse_clock, seed} {
  recent_.fill(&no_entry);
  rehash(64);
  enter_root(reach(nullptr, root), now);
}

Ticks CallTree::ticks_of(const Node& node, const Clock& clock) const {
  const Ticks ticks = node.timer.read(clock);
  const Ticks tick = node.is_untimed.get() ? budget_.missed_tick() : 0;
  return ticks + (tick != 0 ? elapsed(tick, clock.now()) : 0);
}

void CallTree::enter_root(Node& root, Ticks now) {
  root_ = &root;
  enter(root, SiteMode::shared, now, now);
}

// ---- Opening and closing ----

CallTree::Begun CallTree::begin_in_budget(Tag tag, const TickSource& clock) {
  Node& node = likely_child(tag);
  SiteMode mode{};
  if (!can_enter(node, tag, mode)) return Begun::no;
  while (node.countdown.own() == 0) {
    if (!budget_.renew_countdown(node, clock)) continue;
    node.tag |= tag::estimated;
    node.calls.add(1);
    const Ticks now = now_in_order(clock);
    enter(node, mode, now, now);
    return Begun::timed;
  }
  return try_begin_in_budget(tag, clock);
}

void CallTree::push(const OpenCall& call, Ticks now) {
  Node* node = overflows() ? nullptr : find(&current(), call.label);
  if (node == nullptr) {
    if (depth() >= max_depth || overflows()) return push_overflow(call, now);
    was_full_ = !has_room_for(call.label);
    if (was_full_) return push_overflow(call, now);
    node = &make(&current(), call.label);
  }
  node->calls.add(call.calls);
  node->attach(call.frame);
  enter(*node, call.label.site->main_only ? SiteMode::main_only : SiteMode::shared, call.start,
        now);
}

CallTree::OpenCall CallTree::pop(Ticks now) {
  if (overflows()) return remove_overflow(std::prev(overflow_.end()), now);
  Node& node = current();
  const bool is_untimed = node.is_untimed.get();
  const OpenCall call{node.label, is_untimed ? now : node.start.own(), node.frame};
  node.attach(nullptr);
  if (is_untimed) {
    leave_untimed(node);
  } else {
    (node.tag & tag::estimated) != 0 ? leave_estimated(node, now) : leave(node, now);
  }
  return call;
}

void CallTree::make_room_to_reopen() {
  reopening_.clear();
  make_room_for(depth(), reopening_);
}

void CallTree::reopen(Ticks now) {
  for (; !reopening_.empty(); reopening_.pop_back()) push(reopening_.back(), now);
}

// ---- Past the limits ----

void CallTree::push_overflow(const OpenCall& call, Ticks now) {
  make_room_for(overflow_.size() + 1, overflow_);
  if (!overflows()) mark_rows_on_path();
  Overflow entry{call, now, nullptr, &current(),
                 overflows() ? overflow_.back().enclosing : &current()};
  entry.call.calls = 0;
  if (call.label.sets_stage()) {
    NodeLabel hidden = call.label;
    hidden.role = NodeRole::hidden_stage;
    const bool is_in_one = current().label.role == NodeRole::hidden_stage;
    move_between_hidden_stages(reach(is_in_one ? current().parent : &current(), hidden), now);
  }
  if (call.label.is_mpi()) add(metric::mpi_calls, call.calls);
  const Site* const row = call.label.counted_row();
  if (row != nullptr && sites_.reach(row->number).open_in_overflow != overflows_) {
    Node& flat = *(entry.flat = &reach(nullptr, call.label));
    sites_[row->number].open_in_overflow = overflows_;
    flat.next_sibling.set(std::exchange(entry.enclosing, &flat)->number);
    flat.calls.add(call.calls);
    flat.start.set(call.start);
    flat.timer.start(now);
    last_entered_[static_cast<std::size_t>(SiteMode::main_only)].set(&flat);
  }
  overflow_.push_back(entry);
}

void CallTree::mark_rows_on_path() {
  ++overflows_;
  for (const Node* node = &current(); node != nullptr; node = node->parent) {
    if (const Site* const row = node->label.counted_row())
      sites_[row->number].open_in_overflow = overflows_;
  }
}

// An event can leave from anywhere in the stack, since flat nodes do not hold each other. One that
// began in it then lies in what enclosed it.
CallTree::OpenCall CallTree::remove_overflow(std::vector<Overflow>::iterator place, Ticks now) {
  const Overflow entry = *place;
  place = overflow_.erase(place);
  if (entry.flat != nullptr) {
    entry.flat->timer.stop(now);
    sites_[entry.flat->label.row->number].open_in_overflow = 0;
    const Node* const outer = outer_of(*entry.flat);
    for (; place != overflow_.end() && place->flat == nullptr; ++place) place->enclosing = outer;
    if (place != overflow_.end()) place->flat->next_sibling.set(outer->number);
  }
  if (entry.call.label.sets_stage()) move_between_hidden_stages(*entry.before, now);
  if (entry.call.label.is_mpi())
    add(metric::mpi_time, static_cast<double>(elapsed(entry.since, now)));
  return entry.call;
}

// Either end may also be their parent.
void CallTree::move_between_hidden_stages(Node& next, Ticks now) {
  if (current().label.role == NodeRole::hidden_stage) leave(now);
  if (next.label.role == NodeRole::hidden_stage) enter(next, SiteMode::shared, now, now);
}

void CallTree::add_to_flat_nodes(MetricId id, double amount) {
  for (const Overflow& entry : overflow_) {
    if (entry.flat != nullptr) add_to(*entry.flat, id, amount);
  }
}

bool CallTree::has_room_for(const NodeLabel& label) {
  if (size_.own() > max_nodes) return false;
  if (root().is_seen_as_paths() || !label.is_event()) return true;
  SiteEntry& site = sites_.reach(label.site->number);
  if (std::exchange(site.observers, root().observers) != root().observers) site.nodes = 0;
  if (site.nodes == max_nodes_of_site) return false;
  ++site.nodes;
  return true;
}

// ---- Finding and making nodes ----

Node*& CallTree::bucket_of(const Node* parent, const NodeLabel& label) {
  const std::uint32_t hash =
      parent != nullptr ? parent->hash : hash_of(std::bit_cast<std::uintptr_t>(label.observers));
  return buckets_[(hash + static_cast<std::uint32_t>(ordinary_tag(label))) & bucket_mask_];
}

void CallTree::put_first(Node& node, Node*& bucket) {
  node.next_in_bucket = std::exchange(bucket, &node)->number;
}

bool CallTree::prepare_begin(Tag tag) {
  Node*& bucket = first_in_bucket(current(), tag);
  const auto is_wanted = [&](const Node& node) {
    return node.parent == &current() && node.tag == tag;
  };
  if (is_wanted(*bucket)) return true;
  for (Node* before = bucket; before->next_in_bucket != no_node;) {
    Node& node = own(before->next_in_bucket);
    if (is_wanted(node)) {
      before->next_in_bucket = node.next_in_bucket;
      put_first(node, bucket);
      return true;
    }
    before = &node;
  }
  return false;
}

Node* CallTree::find(const Node* parent, const NodeLabel& label) {
  for (std::uint32_t number = bucket_of(parent, label)->number; number != no_node;) {
    Node& node = own(number);
    if (node.parent == parent && node.label == label) return &node;
    number = node.next_in_bucket;
  }
  return nullptr;
}

Node& CallTree::reach(Node* parent, const NodeLabel& label) {
  Node* const known = find(parent, label);
  return known != nullptr ? *known : make(parent, label);
}

// All that can fail comes first.
Node& CallTree::make(Node* parent, const NodeLabel& label) {
  const std::uint32_t number = size_.own();
  if (2 * number > bucket_mask_) rehash(2 * bucket_storage_.size());
  const Site* const row = label.counted_row();
  Published<std::uint32_t>* const latest_of_row =
      row != nullptr ? &sites_.reach(row->number).latest_of_row : nullptr;
  Node& node = chunks_.reach(number / chunk_size)[number % chunk_size];

  node.parent = parent;
  node.label = label;
  node.number = number;
  node.hash = hash_of(number + 1);
  node.is_flat = parent == nullptr && row != nullptr;
  put_first(node, bucket_of(parent, label));
  if (parent != nullptr) {
    if (is_ordinary(label, *parent, root_->label)) node.tag = ordinary_tag(label);
    const bool is_hidden = label.role == NodeRole::hidden_stage;  // it is on the other stack too
    node.depth = static_cast<std::uint16_t>(parent->depth + (is_hidden ? 0 : 1));
    node.is_recursive = row != nullptr && is_at_or_above(parent, row);
    node.next_sibling.set(parent->first_child.own());
  }
  if (node.is_flat) node.next_sibling.set(0);
  if (latest_of_row != nullptr) node.next_of_row = latest_of_row->own() - 1;

  size_.set(number + 1);
  if (parent != nullptr) parent->first_child.set(number);
  if (latest_of_row != nullptr) latest_of_row->set(number + 1);
  return node;
}

void CallTree::rehash(std::size_t buckets) {
  const HostGuard guard;
  bucket_storage_ = std::vector<Node*>(buckets, &no_entry);
  buckets_ = bucket_storage_.data();
  bucket_mask_ = static_cast<std::uint32_t>(buckets - 1);
  for (std::uint32_t number = 0; number < size_.own(); ++number) {
    Node& node = own(number);
    put_first(node, bucket_of(node.parent, node.label));
  }
}

std::uint32_t CallTree::first_of_row(const Site& row) const {
  const auto sites = sites_.get();
  return row.number < sites.size() ? sites[row.number].latest_of_row.get() - 1 : no_node;
}

}  // namespace flopwatch::impl
