#pragma once

#include <utility>
#include <vector>

#include "record/handler.hpp"
#include "record/sampled_cost.hpp"

namespace flopwatch::impl {

// Tells several listeners of calls in turn, and keeps track of what that costs.
class ListenerList final : public Listener {
 public:
  ListenerList(std::vector<Listener*> listeners, SampledCost& cost)
      : listeners_{std::move(listeners)}, cost_{cost} {}

  // The quickest way to tell them all; null if there are none.
  Listener* as_one() {
    if (listeners_.size() == 1 && listeners_.front()->is_quick()) return listeners_.front();
    return listeners_.empty() ? nullptr : this;
  }

  void begin(const Call& call) override {
    const SampledCost::Scope cost{cost_};
    for (Listener* const listener : listeners_) listener->begin(call);
  }
  void end(const Call& call, Ticks now) override {
    const SampledCost::Scope cost{cost_};
    for (Listener* const listener : listeners_) listener->end(call, now);
  }

 private:
  std::vector<Listener*> listeners_;
  SampledCost& cost_;
};

// Subscriptions, ready to be told.
struct Subscribers : Subscriptions {
  Subscribers(Subscriptions subscriptions, SampledCost& cost)
      : Subscriptions{std::move(subscriptions)},
        to_calls{calls, cost},
        to_mpi_calls{mpi_calls, cost} {}

  ListenerList to_calls;
  ListenerList to_mpi_calls;
};

}  // namespace flopwatch::impl
