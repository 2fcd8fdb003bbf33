#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "record/clock.hpp"
#include "record/handler.hpp"
#include "record/ids.hpp"
#include "record/node.hpp"
#include "record/time_estimate.hpp"

namespace flopwatch::impl {

// A yes or no for each stage, which is yes until set.
class StageFlags {
 public:
  bool operator[](StageId stage) const {
    return position(stage) >= flags_.size() || flags_[position(stage)];
  }
  void set(StageId stage, bool flag) {
    if (position(stage) >= flags_.size()) flags_.resize(position(stage) + 1, true);
    flags_[position(stage)] = flag;
  }

 private:
  std::vector<bool> flags_;
};

// What changes rarely and concerns all threads. Immutable once published: a change makes a new
// one, which each thread picks up at its next call.
struct Settings {
  std::vector<std::shared_ptr<Handler>> handlers;
  const Observers* observers = nullptr;  // among them
  StageFlags active;
  StageFlags visible;
  std::int64_t pauses = 0;
  bool synchronises = false;
  TimingTerms timing;
  Ticks since = 0;  // when the handlers, the active stages or the pause last changed
};

}  // namespace flopwatch::impl
