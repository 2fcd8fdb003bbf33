// The recorder's stages.
#include <algorithm>
#include <string>

#include "profile/printable.hpp"
#include "record/logger.hpp"
#include "record/recorder.hpp"
#include "system/host_guard.hpp"

namespace flopwatch::impl {

// Main Stage goes on through a pause. Any other stage stops, and its time belongs to none.
StageId Recorder::credited_for(StageId stage) const {
  const StageId credited = is_paused_ ? credited_in_pause_ : stage;
  return settings_->active[credited] ? credited : no_id;
}

NodeLabel Recorder::label_for_stage(StageId stage, NodeRole role) const {
  return {.stage = static_cast<std::int16_t>(stage),
          .credited = static_cast<std::int16_t>(credited_for(stage)),
          .role = role};
}

StageId Recorder::followed_stage() const {
  return is_main() ? main_stage : logger_.main_thread_stage();
}

void Recorder::note_stage() {
  stage_ = stages_.empty() ? StageId{tree_.root().stage} : stages_.back();
  if (is_main()) logger_.announce_main_stage(stage_);
  for (const auto& tell : subscribers().stage_changes) tell();
}

Status Recorder::push_stage(StageId stage) {
  const Names& stages = logger_.registry().stages;
  if (!stages.contains(stage)) {
    ignore_push();
    return logger_.misuses().report_bad_handle("flopwatch_stage_push", stages, stage);
  }
  if (stages_.size() == stages_.capacity()) {
    const HostGuard guard;
    if (stages_.size() >= max_stage_depth) {
      ignore_push();
      return logger_.misuses().report(
          FLOPWATCH_OVER_LIMIT, "stage " + quote(stages[stage].name) + " was pushed on top of " +
                                    std::to_string(max_stage_depth) +
                                    " others, so a pop is probably missing; the push was ignored");
    }
    stages_.reserve(std::clamp<std::size_t>(2 * stages_.size(), 8, max_stage_depth));
  }
  const Ticks now = open(label_for_stage(stage, NodeRole::stage), nullptr, nullptr);
  stages_.push_back(stage);
  for (Listener* const listener : subscribers().stages) listener->push(stage, now);
  note_stage();
  return FLOPWATCH_OK;
}

// Its pop must not take the stage below.
void Recorder::ignore_push() {
  const HostGuard guard;
  ++ignored_pushes_[stages_.size()];
}

Status Recorder::pop_stage() {
  if (const auto ignored = ignored_pushes_.find(stages_.size()); ignored != ignored_pushes_.end()) {
    if (--ignored->second == 0) ignored_pushes_.erase(ignored);
    return FLOPWATCH_OK;
  }
  if (stages_.size() == (is_main() ? 1 : 0)) {
    const HostGuard guard;
    return logger_.misuses().report(
        FLOPWATCH_UNMATCHED,
        "a stage was popped with none pushed on its thread; the pop was ignored");
  }
  const Ticks now = ticks_.now();
  const StageId stage = stages_.back();
  stages_.pop_back();
  stage_ = stages_.empty() ? StageId{tree_.root().stage} : stages_.back();
  tree_.remove([](const NodeLabel& label, const Frame* /*frame*/) { return label.sets_stage(); },
               now);
  after_change_of_tree();
  for (Listener* const listener : subscribers().stages) listener->pop(stage, now);
  note_stage();
  return FLOPWATCH_OK;
}

Status Recorder::end_stage(StageId stage) {
  const Names& stages = logger_.registry().stages;
  if (!stages.contains(stage)) return pop_stage();  // its push was ignored, and expects one
  if (stages_.size() > 1 && stages_.back() == stage) return pop_stage();
  const HostGuard guard;
  const auto pushed = stages_.rend() - (is_main() ? 1 : 0);
  const auto found = std::find(stages_.rbegin(), pushed, stage);
  if (found == pushed) {
    return logger_.misuses().report(FLOPWATCH_UNMATCHED,
                                    "stage " + quote(stages[stage].name) +
                                        " ended with no start on its thread; the end was ignored");
  }
  const std::vector<StageId> above{found.base(), stages_.end()};
  for (const std::size_t below = stages_.size() - above.size() - 1; stages_.size() > below;)
    pop_stage();
  for (const StageId inner : above) push_stage(inner);
  return FLOPWATCH_OK;
}

// It is a node for a handler that reads paths, but the thread's stage stays what it is.
void Recorder::send_stage(StageId stage, bool is_push, const OneHandler& only) {
  const Ticks now = ticks_.now();
  for (Listener* const listener : subscribers_of(only).stages)
    is_push ? listener->push(stage, now) : listener->pop(stage, now);
  if (only->reads() != Handler::Reads::paths) return;
  const NodeLabel sent{.observers = logger_.observers_among({only}),
                       .stage = static_cast<std::int16_t>(stage),
                       .role = NodeRole::stage,
                       .is_direct = true};
  if (is_push) return void(open(sent, nullptr, nullptr));
  tree_.remove([&](const NodeLabel& label, const Frame* /*frame*/) { return label == sent; }, now);
  after_change_of_tree();
}

}  // namespace flopwatch::impl
