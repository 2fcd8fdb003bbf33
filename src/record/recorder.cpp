// The recorder's events, where they leave the fast path.
#include "record/recorder.hpp"

#include <string>

#include "profile/printable.hpp"
#include "record/logger.hpp"
#include "system/host_guard.hpp"

namespace flopwatch::impl {
namespace {

std::uint64_t key(EventId event, StageId stage) {
  return std::uint64_t{position(event)} << 32 | position(stage);
}

auto call_of(EventId event, const Handler* only) {
  return [=](const NodeLabel& label, const Frame* frame) {
    return label.role == NodeRole::event && label.site->event == event &&
           (frame != nullptr ? frame->only : nullptr) == only;
  };
}

}  // namespace

Recorder::Recorder(Logger& logger, std::uint32_t slot, const Recorder* main)
    : tree_{{.stage = main_stage, .credited = main_stage},
            logger.clock().now(),
            logger.coarse_clock(),
            static_cast<std::uint64_t>(logger.clock().now()) + slot},
      ticks_{logger.clock().source()},
      keeps_totals_{main != nullptr},
      work_for_main_{main != nullptr ? main->tree_ : tree_},
      logger_{logger},
      slot_{slot},
      settings_{std::make_shared<Settings>()} {
  subscribers_.push_back(std::make_unique<Subscribers>(Subscriptions{}, cost_of_listeners_));
  if (is_main()) stages_.push_back(main_stage);
}

// ---- Begins ----

Status Recorder::begin(EventId event, const Objects& objects) {
  if (settings_->synchronises && objects[0] != nullptr && logger_.registry().events.contains(event))
    sync(event, *objects[0]);
  return begin_slow(event, &objects);
}

Status Recorder::begin_slow(EventId event, const Objects* objects) {
  if (begin_known(tag::of_event(event), objects)) [[likely]] {
    return FLOPWATCH_OK;
  }
  const SampledCost::Scope cost{cost_of_slow_paths_};
  if (const Status status = check_event("flopwatch_event_begin", event)) return status;
  const Site& site = site_of(event, stage_);
  const NodeLabel label = label_for(site, NodeRole::event);
  Listener* const listener = site.on ? listener_ : nullptr;
  if (tree_.depth() < CallTree::max_depth) {
    open(label, frame_if_heard(site, label.row, listener), objects);
    return FLOPWATCH_OK;
  }

  // Folding bounds the memory of a program that forgets an end in a loop.
  const HostGuard guard;
  std::uint64_t& calls = deep_calls_[&site];
  if (calls == 0) {
    Frame& frame = frames_.take(site, label.row, listener);
    frame.is_deep = frame.has_duties = true;
    open(label, &frame, objects);
  }
  ++calls;
  return FLOPWATCH_OK;
}

// The fast path once more, for a node that was not first in its bucket or a call that is heard.
bool Recorder::begin_known(Tag tag, const Objects* objects) {
  if (tree_.overflows() || !tree_.prepare_begin(tag)) return false;
  if (is_in_budget() && (tag & tag::mpi) == 0)
    return tree_.begin_in_budget(tag, ticks_) != Begun::no;
  if (listener_ == nullptr || tag == tag::of_mpi_call)
    return tree_.try_begin(tag, ticks_) != nullptr;
  frames_.prepare_one();
  return try_begin_heard(tag, objects, ticks_);
}

Status Recorder::begin_unrecorded(EventId event) {
  if (const Status status = check_event("flopwatch_event_begin", event)) return status;
  open({.site = &site_of(event, stage_), .role = NodeRole::event}, nullptr, nullptr);
  return FLOPWATCH_OK;
}

Status Recorder::send_begin(EventId event, const Objects& objects, const OneHandler& only) {
  if (const Status status = check_event("flopwatch_event_begin", event)) return status;
  const Site& site = site_of(event, stage_);
  const NodeLabel label{.site = &site,
                        .row = row_for(site),
                        .observers = logger_.observers_among({only}),
                        .role = NodeRole::event,
                        .is_direct = true};
  Frame& frame = frames_.take(site, label.row, subscribers_of(only).to_calls.as_one());
  frame.only = only.get();
  frame.has_duties = true;
  open(label, &frame, &objects);
  return FLOPWATCH_OK;
}

// A call that is off is a node too, which nobody sees.
NodeLabel Recorder::label_for(const Site& site, NodeRole role) {
  if (!site.on.load(std::memory_order_relaxed)) return {.site = &site, .role = role};
  return {.site = &site, .row = row_for(site), .observers = settings_->observers, .role = role};
}

const Site* Recorder::row_for(const Site& site) {
  const Site& row = is_paused_ ? site_of(site.event, main_stage) : site;
  return row.muted.load(std::memory_order_relaxed) ? nullptr : &row;
}

Frame* Recorder::frame_if_heard(const Site& site, const Site* row, Listener* listener) {
  return listener != nullptr ? &frames_.take(site, row, listener) : nullptr;
}

Ticks Recorder::open(const NodeLabel& label, Frame* frame, const Objects* objects) {
  const Ticks now = ticks_.now();
  tree_.push({label, now, frame, 1}, now);
  after_change_of_tree();
  if (frame != nullptr && frame->listener != nullptr) tell_of_begin(*frame, now, objects);
  return now;
}

void Recorder::after_change_of_tree() {
  if (std::exchange(was_overflowing_, tree_.overflows()) != tree_.overflows()) {
    is_plain_ = false;
    invalidate();
  }
  if (!tree_.was_full() || !tree_.root().is_seen_as_paths()) return;
  const HostGuard guard;
  logger_.misuses().report(FLOPWATCH_OVER_LIMIT,
                           "a thread's call tree is past its limit of " +
                               std::to_string(CallTree::max_nodes) +
                               " nodes; the call was counted as part of its caller");
}

// ---- Ends ----

Status Recorder::end_slow(EventId event, const Objects* objects) {
  const Tag tag = tag::of_event(event);
  if (!tree_.overflows() &&
      (tree_.try_end_in_budget(tag, ticks_) || try_end_heard(tag, objects, ticks_) ||
       tree_.try_end_estimated(tag, ticks_)))
    return FLOPWATCH_OK;
  const SampledCost::Scope cost{cost_of_slow_paths_};
  return end_any(event, objects, nullptr);
}

Status Recorder::send_end(EventId event, const Objects& objects, const OneHandler& only) {
  return end_any(event, &objects, only.get());
}

Status Recorder::end_any(EventId event, const Objects* objects, const Handler* only) {
  const auto matches = call_of(event, only);
  bool is_folded = false;
  tree_.any_open([&](const NodeLabel& label, const Frame* frame) {
    if (!matches(label, frame)) return false;
    if (frame != nullptr && frame->is_deep) is_folded = deep_calls_[label.site]-- > 1;
    return true;
  });
  if (is_folded) return FLOPWATCH_OK;
  const Ticks now = ticks_.now();
  if (const auto call = tree_.remove(matches, now)) {
    after_change_of_tree();
    close(call->frame, now, objects);
    return FLOPWATCH_OK;
  }

  const HostGuard guard;
  if (const Status status = check_event("flopwatch_event_end", event)) return status;
  if (only == nullptr) logger_.offer_stray_end({event, slot_, now});
  return logger_.misuses().report(
      FLOPWATCH_UNMATCHED, "event " + quote(logger_.registry().events[event].name) +
                               " ended with no recorded begin on its thread; the end was ignored, "
                               "unless another thread had the event open");
}

void Recorder::close(Frame* frame, Ticks now, const Objects* objects) {
  if (frame == nullptr) return;
  if (frame->holds_work) {
    holds_work_ = false;
    work_for_main_.release(frame->start);
  }
  frame->clear_duties();
  frame->listener != nullptr ? tell_of_end(*frame, now, objects) : frames_.give_back(*frame);
}

// A coroutine or an untied task may end on another thread. This one has logged nothing since.
void Recorder::take_stray_ends() {
  const HostGuard guard;
  const std::uint64_t seen = std::exchange(stray_ends_seen_, logger_.stray_ends());
  std::vector<EventId> open_events;
  tree_.any_open([&](const NodeLabel& label, const Frame* frame) {
    if (call_of(label.site->event, nullptr)(label, frame) && (frame == nullptr || !frame->is_deep))
      open_events.push_back(label.site->event);
    return false;
  });
  for (const EventId event : open_events) {
    const auto end = logger_.take_stray_end(event, slot_, seen);
    if (!end) continue;
    const Ticks then = std::max(*end, tree_.latest_start());
    if (const auto call = tree_.remove(call_of(event, nullptr), then)) close(call->frame, then);
  }
}

void Recorder::vacate() {
  const Ticks now = ticks_.now();
  const auto is_a_call = [](const NodeLabel& label, const Frame* /*frame*/) {
    return !label.sets_stage();
  };
  while (const auto call = tree_.remove(is_a_call, now)) {
    close(call->frame, now);
    if (!call->label.is_event()) continue;
    logger_.misuses().report(FLOPWATCH_UNMATCHED,
                             "event " +
                                 quote(logger_.registry().events[call->label.site->event].name) +
                                 " was open when its thread finished; it was ended there");
  }
  after_change_of_tree();
  deep_calls_.clear();
  ignored_pushes_.clear();
  inside_mpi_.set(MpiCall::none);
  while (!stages_.empty()) pop_stage();
}

EventId Recorder::open_event(std::uint32_t index) const {
  EventId event = no_id;
  tree_.any_open([&](const NodeLabel& label, const Frame* /*frame*/) {
    if (label.is_event() && index-- == 0) event = label.site->event;
    return event != no_id;
  });
  return event;
}

// ---- Barriers and objects ----

Status Recorder::sync(EventId event, const Object& object, const OneHandler& only) {
  if (const Status status = check_event("flopwatch_event_sync", event)) return status;
  const Site& site = site_of(event, stage_);
  if (only || site.on) wait_for_ranks(site, object, only ? subscribers_of(only) : subscribers());
  return FLOPWATCH_OK;
}

// Whether there is a barrier depends on nothing that a rank's own handlers could change.
void Recorder::wait_for_ranks(const Site& site, const Object& object,
                              const Subscriptions& subscribers) {
  const auto is_same_site = [&](const NodeLabel& label, const Frame* /*frame*/) {
    return label.site == &site;
  };
  if (object.barrier == nullptr || !site.collective || site.muted || tree_.any_open(is_same_site))
    return;

  const auto told = [&] {
    const HostGuard guard;
    return subscribers.syncs;  // the barrier may bring the recorder up to date
  }();
  const Objects objects{&object};
  const Call wait{&site, row_for(site), ticks_.now(), &objects};
  Ticks now = wait.start;
  if (settings_->synchronises) {
    static constinit const MpiFunction barrier{"the barrier of -log_sync"};
    announce_mpi_call(barrier, {});
    const bool entered = enter_mpi() == FLOPWATCH_OK;
    object.barrier(object.barrier_context);
    if (entered) leave_mpi();
    now = ticks_.now();
  }
  for (const auto& tell : told) tell(wait, now);
}

Status Recorder::tell_of_object(const Object& object, bool created, const OneHandler& only) {
  const Ticks now = ticks_.now();
  for (const auto& tell : (only ? subscribers_of(only) : subscribers()).objects)
    tell(object, created, stage_, now);
  return FLOPWATCH_OK;
}

// ---- Sites ----

Status Recorder::check_event(const char* call, EventId event) {
  const Names& events = logger_.registry().events;
  return events.contains(event) ? FLOPWATCH_OK
                                : logger_.misuses().report_bad_handle(call, events, event);
}

const Site& Recorder::site_of(EventId event, StageId stage, NodeRole role) {
  const std::uint32_t index = position(event);
  if (index < last_sites_.size()) {
    if (last_sites_[index]->stage == stage) return *last_sites_[index];
    if (const auto site = earlier_sites_.find(key(event, stage)); site != earlier_sites_.end()) {
      return *(last_sites_[index] = site->second);
    }
  }

  const HostGuard guard;
  if (index >= last_sites_.size()) last_sites_.resize(index + 1, &no_site);
  const Site& site = logger_.sites().visit(event, stage, is_main() && role == NodeRole::event);
  // Only events that run in several stages need the map.
  if (const Site* last = last_sites_[index]; last != &no_site) {
    earlier_sites_.emplace(key(event, last->stage), last);
    earlier_sites_.emplace(key(event, site.stage), &site);
  }
  return *(last_sites_[index] = &site);
}

}  // namespace flopwatch::impl
