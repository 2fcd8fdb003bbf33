#include "record/switches.hpp"

namespace flopwatch::impl {

void Switches::set_event(EventId event, StageId stage, bool on) {
  choices_for(stage).events[event] = {++latest_, on};
}

void Switches::set_class(ClassId group, StageId stage, bool on) {
  choices_for(stage).classes[group] = {++latest_, on};
}

void Switches::set_stage(StageId stage, bool on, bool reset_events) {
  Choices& choices = choices_for(stage);
  ++latest_;
  if (reset_events) choices = {{}, {}, latest_};
  choices.stage_on = on;
}

bool Switches::is_on(EventId event, StageId stage) const {
  if (latest_ == 0) return true;
  const bool has_own = position(stage) < stages_.size();
  const Choices& here = stages_[has_own ? position(stage) : 0];
  if (has_own && !here.stage_on) return false;

  Choice latest{here.reset, true};
  const auto consider = [&latest](const auto& choices, std::int32_t id) {
    const auto choice = choices.find(id);
    if (choice != choices.end() && choice->second.when > latest.when) latest = choice->second;
  };
  for (const Choices* choices : {&here, &everywhere_}) {
    consider(choices->events, event);
    consider(choices->classes, registry_.events[event].group);
  }
  return latest.on;
}

Switches::Choices& Switches::choices_for(StageId stage) {
  if (stage == all_stages) return everywhere_;
  if (const std::uint32_t count = position(registry_.stages.size()); count > stages_.size()) {
    Choices inherited = stages_.front();
    inherited.stage_on = true;
    stages_.resize(count, inherited);
  }
  return stages_[position(stage)];
}

}  // namespace flopwatch::impl
