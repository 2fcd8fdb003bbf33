// How the recorder keeps up with changes that any thread makes to the logger.
#include <algorithm>
#include <set>

#include "record/logger.hpp"
#include "record/recorder.hpp"
#include "system/host_guard.hpp"

namespace flopwatch::impl {
namespace {

// Those of `some` that are not among `others`, in their order.
std::vector<std::shared_ptr<Handler>> only_in(const Settings& some, const Settings& others) {
  const std::set<std::shared_ptr<Handler>> known{others.handlers.begin(), others.handlers.end()};
  std::vector<std::shared_ptr<Handler>> handlers = some.handlers;
  std::erase_if(handlers, [&](const auto& handler) { return known.contains(handler); });
  return handlers;
}

}  // namespace

// The flag is raised before the logger is read and tested after the paths are opened, so no change
// is missed.
Recorder& Recorder::updated() {
  if (is_up_to_date() || is_suspended_) return *this;
  is_up_to_date_ = true;
  is_plain_ = false;
  calls_ = Calls::closed;
  try {
    catch_up();
  } catch (...) {
    invalidate();
    throw;
  }
  is_plain_ = listener_ == nullptr && !tree_.overflows();
  if (ticks_.is_processor() && !tree_.overflows())
    calls_ = is_exact() ? Calls::exact : is_plain_ ? Calls::in_budget : Calls::heard;
  flops_limit_ = keeps_totals_ || tree_.overflows() ? 0 : ordinary_amounts;
  if (!is_up_to_date_ || logger_.closed()) invalidate();
  return *this;
}

void Recorder::catch_up() {
  tree_.budget().catch_up(tree_.current(), ticks_);
  if (stray_ends_seen_ != logger_.stray_ends()) take_stray_ends();
  const bool has_new_settings = !logger_.is_current(*settings_);
  if (has_new_settings) adopt(logger_.settings());
  follow_settings_in_tree(has_new_settings);
  after_change_of_tree();
}

// The change is dated to when it was made: this thread has logged nothing since.
void Recorder::adopt(std::shared_ptr<const Settings> settings) {
  const HostGuard guard;
  Subscriptions all;
  for (const auto& handler : settings->handlers) all.add(subscribers_of(handler));
  auto next = std::make_unique<Subscribers>(std::move(all), cost_of_listeners_);
  subscribers_.reserve(subscribers_.size() + 1);

  const auto earlier = std::exchange(settings_, std::move(settings));
  std::erase_if(subscribers_, [this](const auto& old) {
    return !tree_.any_open([&](const NodeLabel& /*label*/, const Frame* frame) {
      return frame != nullptr &&
             (frame->listener == &old->to_calls || frame->listener == &old->to_mpi_calls);
    });
  });
  listener_ = subscribers_.emplace_back(std::move(next))->to_calls.as_one();
  tree_.budget().set_terms(listener_ == nullptr ? settings_->timing : TimingTerms{}, ticks_);
  const auto& to_collectives = subscribers().collectives;
  to_collectives_ = to_collectives.empty() ? &null_listener_ : to_collectives.front();

  if (std::exchange(is_paused_, settings_->pauses > 0) != is_paused_)
    credited_in_pause_ = stage_ == main_stage ? main_stage : no_id;
  if (earlier->handlers != settings_->handlers)
    change_subscriptions(*earlier, std::max(settings_->since, tree_.latest_start()));
}

// Moves what is open to the nodes where it now belongs.
void Recorder::follow_settings_in_tree(bool has_new_settings) {
  const NodeLabel earlier = tree_.root();
  NodeLabel root = label_for_stage(followed_stage(), NodeRole::root);
  root.observers = settings_->observers;
  root.is_frozen = is_paused_;
  const auto is_outdated = [this](const NodeLabel& label, const Frame* /*frame*/) {
    return label.sets_stage() && label.credited != credited_for(label.stage);
  };
  if (root == earlier && !(has_new_settings && tree_.any_open(is_outdated))) {
    if (has_new_settings) note_stage();
    return;
  }

  const Ticks then =
      has_new_settings ? std::max(settings_->since, tree_.latest_start()) : ticks_.now();
  tree_.move_to(root, then, [&](OpenCall& call) {
    NodeLabel& label = call.label;
    if (label.sets_stage()) {
      label = label_for_stage(label.stage, label.role);
      // A tree counts the stages in which it starts.
      if (root.is_seen_as_paths() && !earlier.is_seen_as_paths()) call.calls = 1;
    }
    if (!label.is_event()) return;
    if (root.observers != earlier.observers && label.is_seen_as_paths() && !label.is_direct)
      label.observers = without_stopped_trees(*label.observers, root);
    // A pause freezes the calls that are open at its start.
    if (root.is_frozen == earlier.is_frozen) return;
    label.is_frozen = is_paused_;
    if (call.frame == nullptr) return;
    call.frame->is_frozen = is_paused_;
    call.frame->has_duties = true;
  });
  note_stage();
}

// A tree ends the open calls when it stops, and a summary sees them out.
const Observers* Recorder::without_stopped_trees(const Observers& observers,
                                                 const NodeLabel& root) {
  const HostGuard guard;
  auto handlers = observers.handlers;
  std::erase_if(handlers, [&](const auto& handler) {
    return handler->reads() == Handler::Reads::paths && !root.is_seen_by(*handler);
  });
  return logger_.observers_among(std::move(handlers));
}

// In the replay, the current stage steps along as it did the first time.
void Recorder::change_subscriptions(const Settings& earlier, Ticks now) {
  for (const auto& handler : only_in(earlier, *settings_)) {
    const Subscriptions& stopped = subscribers_of(handler);
    for (std::size_t depth = stages_.size(); depth-- > 0;) {
      stage_ = depth > 0 ? stages_[depth - 1] : main_stage;
      for (Listener* const listener : stopped.stages) listener->pop(stages_[depth], now);
    }
    for (const auto& tell : stopped.stops) tell();
  }
  for (const auto& handler : only_in(*settings_, earlier)) {
    stage_ = main_stage;
    for (const StageId stage : stages_) {
      for (Listener* const listener : subscribers_of(handler).stages) listener->push(stage, now);
      stage_ = stage;
    }
  }
}

Subscribers& Recorder::subscribers_of(const OneHandler& handler) {
  if (const auto known = by_handler_.find(handler); known != by_handler_.end())
    return known->second;
  const HostGuard guard;
  return by_handler_.try_emplace(handler, handler->subscribe(*this), cost_of_listeners_)
      .first->second;
}

}  // namespace flopwatch::impl
