// The recorder's stages, and how it keeps up with changes that other threads make.
#include <algorithm>
#include <set>
#include <string>

#include "profile/printable.hpp"
#include "record/logger.hpp"
#include "record/recorder.hpp"
#include "system/host_guard.hpp"

namespace flopwatch::impl {

// Ends the current stay and starts the next. `change` runs in between.
template <class Change>
void Recorder::change_stay(Ticks now, Change change) {
  audience().leave(stay_, now);
  change();
  stay_.stage = wanted_stage();
  const StageId credited = paused_ ? credited_in_pause_ : stay_.stage;
  stay_.credited = settings_->active[credited] ? credited : no_id;
  stay_.paused = paused_;
  stay_.borrowed = stages_.empty();
  prepare(stay_);
  stay_.start_at(now);
  if (is_main()) logger_.announce_main_stage(stay_.stage);
  audience().enter(stay_);
}

StageId Recorder::wanted_stage() const {
  return stages_.empty() ? logger_.main_thread_stage() : stages_.back();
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
  const Ticks now = now_if_heard();
  change_stay(now, [&] {
    stages_.push_back(stage);
    audience().push(stage, now);
  });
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
  const Ticks now = now_if_heard();
  change_stay(now, [&] {
    const StageId stage = stages_.back();
    stages_.pop_back();
    stay_.stage = wanted_stage();
    audience().pop(stage, now);
  });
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

Recorder& Recorder::updated() {
  const std::uint64_t epoch = logger_epoch_.load(std::memory_order_acquire);
  if (epoch == epoch_ || suspended_) return *this;
  if (polls_.is_open()) close_batch_of_polls();
  if (stray_ends_seen_ != logger_.stray_ends()) take_stray_ends();
  if (!logger_.is_current(*settings_)) adopt(logger_.settings());
  if (stay_.stage != wanted_stage()) change_stay(now_if_heard(), [] {});
  if (is_main() && !others_work_ && logger_.others_work()) {
    others_work_ = true;
    for (const auto& frame : frames_) frame->tag |= not_plain;
  }
  decide_what_is_plain();
  epoch_ = epoch;
  return *this;
}

// A coroutine or an untied task may end on another thread. This one has logged nothing since.
void Recorder::take_stray_ends() {
  const HostGuard guard;
  const std::uint64_t seen = std::exchange(stray_ends_seen_, logger_.stray_ends());
  for (std::uint32_t depth = std::min(depth_, max_depth); depth > 0; --depth) {
    const Frame& frame = *frames_[depth];
    const auto end =
        frame.direct ? std::nullopt : logger_.take_stray_end(frame.event(), slot_, seen);
    if (!end) continue;
    Frame& ended = unstack(depth);
    if (ended.listener != nullptr) close_at(std::max(*end, ended.start()), ended);
  }
}

void Recorder::adopt(std::shared_ptr<const Settings> settings) {
  const HostGuard guard;
  const bool same_handlers = settings->handlers == settings_->handlers;
  const bool paused = settings->pauses > 0;
  if (same_handlers && paused == paused_ &&
      settings->active[stay_.stage] == settings_->active[stay_.stage]) {
    settings_ = std::move(settings);
    return;
  }
  std::unique_ptr<Audience> next;
  if (!same_handlers)
    next = std::make_unique<Audience>(settings->handlers, slot_, cost_of_listeners_);

  // The change is dated to when it was made: this thread has logged nothing since.
  const Ticks then = std::max(settings->since, stay_.start());
  if (paused != paused_) freeze_or_thaw(then);
  change_stay(then, [&] {
    if (next) change_audience(std::move(next), then);
    settings_ = std::move(settings);
  });
}

// Main Stage goes on through a pause. Any other stage stops, and its time belongs to none.
void Recorder::freeze_or_thaw(Ticks now) {
  paused_ = !paused_;
  credited_in_pause_ = stay_.stage == main_stage ? main_stage : no_id;
  for (std::uint32_t depth = 1; depth <= depth_; ++depth) {
    Frame& frame = *frames_[depth];
    if (frame.listener == nullptr) continue;
    if (others_work_) note_others_gain(frame);
    (frame.listener->*(paused_ ? &Listener::freeze : &Listener::thaw))(frame, now);
  }
}

// In the replay, the current stage steps along as it did the first time.
void Recorder::change_audience(std::unique_ptr<Audience> next, Ticks now) {
  audience().tell_those_not_in(*next, [&](Listener& stopped) {
    for (std::size_t depth = stages_.size(); depth-- > 0;) {
      stay_.stage = depth > 0 ? stages_[depth - 1] : main_stage;
      stopped.pop(stages_[depth], now);
    }
    stopped.stop(now);
  });
  next->tell_those_not_in(audience(), [&](Listener& started) {
    started.start(now);
    stay_.stage = main_stage;
    for (const StageId stage : stages_) {
      started.push(stage, now);
      stay_.stage = stage;
    }
  });
  std::set<const Listener*> needed;  // by open calls
  for (std::uint32_t depth = 1; depth <= depth_; ++depth) needed.insert(frames_[depth]->listener);
  std::erase_if(audiences_,
                [&](const auto& earlier) { return needed.erase(earlier->as_one()) == 0; });
  audiences_.push_back(std::move(next));
  listener_ = audience().as_one();
  hearer_of_transfers_ = audience().hearer_of_transfers();
}

void Recorder::vacate() {
  while (depth_ > 0) {
    Frame& frame = unstack(depth_);
    close(frame);
    logger_.misuses().report(FLOPWATCH_UNMATCHED,
                             "event " + quote(logger_.registry().events[frame.site->event].name) +
                                 " was open when its thread finished; it was ended there");
  }
  ignored_pushes_.clear();
  inside_mpi_.set(MpiCall::none);
  while (!stages_.empty()) pop_stage();
}

}  // namespace flopwatch::impl
