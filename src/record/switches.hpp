#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "record/ids.hpp"
#include "record/registry.hpp"

namespace flopwatch::impl {

// Decides whether an event is on in a stage: the latest switch that covers it wins. It keeps the
// switches, not their outcomes, so it needs no memory for events times stages. As in PETSc, a new
// stage starts with the choices that Main Stage has then.
// Ids must be valid. Not thread-safe.
class Switches {
 public:
  explicit Switches(const Registry& registry) : registry_{registry} {}

  // `stage` may be all_stages.
  void set_event(EventId event, StageId stage, bool on);
  void set_class(ClassId group, StageId stage, bool on);
  // A reset overrides every earlier choice for the events in this stage.
  void set_stage(StageId stage, bool on, bool reset_events);

  bool is_on(EventId event, StageId stage) const;

 private:
  struct Choice {
    std::uint64_t when = 0;
    bool on = true;
  };
  struct Choices {
    std::unordered_map<EventId, Choice> events;
    std::unordered_map<ClassId, Choice> classes;
    std::uint64_t reset = 0;  // when the whole stage was last switched
    bool stage_on = true;
  };

  Choices& choices_for(StageId stage);

  const Registry& registry_;
  Choices everywhere_;
  std::vector<Choices> stages_{1};  // stages past the end still equal Main Stage
  std::uint64_t latest_ = 0;
};

}  // namespace flopwatch::impl
