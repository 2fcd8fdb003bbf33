// The recorder's stages, and how it keeps up with changes that other threads make.
#include <algorithm>
#include <string>

#include "profile/printable.hpp"
#include "record/host_guard.hpp"
#include "record/logger.hpp"
#include "record/recorder.hpp"

namespace flopwatch::impl {
namespace {

template <class Tell>
void tell_all(Listener* const* listeners, Tell tell) {
  for (; *listeners != nullptr; ++listeners) tell(**listeners);
}

}  // namespace

// Ends the current stay and starts the next. `change` runs in between.
template <class Change>
void Recorder::change_stay(Ticks now, Change change) {
  tell_all(listeners_, [&](Listener& listener) { listener.leave(stay_, now); });
  change();
  stay_.stage = wanted_stage();
  stay_.active = settings_->active[stay_.stage];
  stay_.borrowed = stages_.empty();
  serial_.add(1);
  stay_.open(serial_.own(), now);
  if (is_main()) logger_.announce_main_stage(stay_.stage);
  tell_all(listeners_, [&](Listener& listener) { listener.enter(stay_); });
}

StageId Recorder::wanted_stage() const {
  return stages_.empty() ? logger_.main_thread_stage() : stages_.back();
}

Status Recorder::push_stage(StageId stage) {
  const Names& stages = logger_.registry().stages;
  if (!stages.contains(stage)) {
    return logger_.misuses().report_bad_handle("flopwatch_stage_push", stages, stage);
  }
  if (stages_.size() == stages_.capacity()) {
    const HostGuard guard;
    if (stages_.size() >= max_stage_depth) {
      ++dropped_pushes_;  // so that their pops do not take other stages
      logger_.misuses().report(FLOPWATCH_OVER_LIMIT,
                               "stage " + quote(stages[stage].name) + " was pushed on top of " +
                                   std::to_string(max_stage_depth) +
                                   " others, so a pop is probably missing; the push was ignored");
      return FLOPWATCH_OK;
    }
    stages_.reserve(std::clamp<std::size_t>(2 * stages_.size(), 8, max_stage_depth));
  }
  const Ticks now = now_if_heard();
  change_stay(now, [&] {
    stages_.push_back(stage);
    tell_all(listeners_, [&](Listener& listener) { listener.push(stage, now); });
  });
  return FLOPWATCH_OK;
}

Status Recorder::pop_stage() {
  if (dropped_pushes_ > 0) {
    --dropped_pushes_;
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
    tell_all(listeners_, [&](Listener& listener) { listener.pop(stage, now); });
  });
  return FLOPWATCH_OK;
}

Recorder& Recorder::updated() {
  const std::uint64_t epoch = logger_epoch_.load(std::memory_order_acquire);
  if (epoch == epoch_) return *this;
  if (!logger_.is_current(*settings_)) adopt(logger_.settings());
  if (stay_.stage != wanted_stage()) change_stay(now_if_heard(), [] {});
  others_work_ = is_main() && logger_.others_work();
  epoch_ = epoch;
  return *this;
}

void Recorder::adopt(std::shared_ptr<const Settings> settings) {
  const HostGuard guard;
  if (settings->blackouts != settings_->blackouts) {
    while (depth_ > 0) unstack(depth_);
    mpi_depth_ = 0;
  }

  const bool same_handlers = settings->handlers == settings_->handlers;
  if (same_handlers && settings->active[stay_.stage] == stay_.active) {
    settings_ = std::move(settings);
    return;
  }
  if (!same_handlers) {
    auto audience = std::make_unique<Audience>(Audience{settings->handlers, {}});
    for (const auto& handler : audience->handlers) {
      audience->listeners.push_back(&handler->listener(slot_));
    }
    audience->listeners.push_back(nullptr);
    audiences_.push_back(std::move(audience));
  }

  // The change is dated to when it was made: this thread has logged nothing since.
  const Ticks then = std::max(settings->since, stay_.start());
  const auto for_those_missing = [this](const Settings& from, const Settings& in, auto tell) {
    for (const auto& handler : from.handlers) {
      if (std::count(in.handlers.begin(), in.handlers.end(), handler) == 0) {
        tell(handler->listener(slot_));
      }
    }
  };
  change_stay(then, [&] {
    for_those_missing(*settings_, *settings, [&](Listener& stopped) {
      std::for_each(stages_.rbegin(), stages_.rend(), [&](StageId id) { stopped.pop(id, then); });
    });
    for_those_missing(*settings, *settings_, [&](Listener& started) {
      for (const StageId id : stages_) started.push(id, then);
    });
    settings_ = std::move(settings);
    if (!same_handlers) listeners_ = audiences_.back()->listeners.data();
  });
  if (depth_ == 0 && audiences_.size() > 1)
    audiences_.erase(audiences_.begin(), audiences_.end() - 1);
}

void Recorder::vacate() {
  while (depth_ > 0) {
    Frame& frame = unstack(depth_);
    close(frame);
    logger_.misuses().report(FLOPWATCH_UNMATCHED,
                             "event " + quote(logger_.registry().events[frame.event].name) +
                                 " was open when its thread finished; it was ended there");
  }
  dropped_pushes_ = 0;
  mpi_depth_ = 0;
  while (!stages_.empty()) pop_stage();
}

}  // namespace flopwatch::impl
