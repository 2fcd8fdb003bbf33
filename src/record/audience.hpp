#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <unordered_set>
#include <utility>
#include <vector>

#include "record/handler.hpp"
#include "record/sampled_cost.hpp"

namespace flopwatch::impl {

// One thread's listeners for one list of handlers, told in turn. It keeps those handlers alive.
class Audience final : public Listener {
 public:
  Audience(std::vector<std::shared_ptr<Handler>> handlers, std::uint32_t slot, SampledCost& cost)
      : cost_{cost}, handlers_{std::move(handlers)} {
    for (const auto& handler : handlers_) listeners_.push_back(&handler->listener(slot));
    members_ = {listeners_.begin(), listeners_.end()};
    if (listeners_.size() != 2) return;
    pair_ = listeners_[1]->paired_with(*listeners_[0]);
    if (!pair_) pair_ = listeners_[0]->paired_with(*listeners_[1]);
  }

  // The quickest way to tell them all of calls; null if there are none.
  Listener* as_one() {
    if (listeners_.size() > 1) return pair_ ? pair_.get() : this;
    return listeners_.empty() ? nullptr : listeners_.front();
  }

  // Null if there is none.
  Listener* hearer_of_transfers() const {
    const auto found = std::find_if(listeners_.begin(), listeners_.end(),
                                    [](const Listener* each) { return each->hears_transfers(); });
    return found != listeners_.end() ? *found : nullptr;
  }

  template <class Tell>
  void tell_those_not_in(const Audience& other, Tell tell) const {
    for (Listener* listener : listeners_) {
      if (!other.members_.contains(listener)) tell(*listener);
    }
  }

  void begin(const Call& call) override {
    cost_.run([&] { tell_all(&Listener::begin, call); });
  }
  void end(const Call& call, Ticks now) override {
    cost_.run([&] { tell_all(&Listener::end, call, now); });
  }
  void freeze(const Call& call, Ticks now) override { tell_all(&Listener::freeze, call, now); }
  void thaw(const Call& call, Ticks now) override { tell_all(&Listener::thaw, call, now); }
  void synced(const Call& call, Ticks now) override { tell_all(&Listener::synced, call, now); }
  void created(const Object& object, StageId stage, Ticks now) override {
    tell_all(&Listener::created, object, stage, now);
  }
  void destroyed(const Object& object, StageId stage, Ticks now) override {
    tell_all(&Listener::destroyed, object, stage, now);
  }
  void sampled(GaugeId gauge, double value) override { tell_all(&Listener::sampled, gauge, value); }
  void begin_span(GpuStream stream) override { tell_all(&Listener::begin_span, stream); }
  void end_span(GpuStream stream) override { tell_all(&Listener::end_span, stream); }
  void added_gpu_flops(double flops) override { tell_all(&Listener::added_gpu_flops, flops); }
  void push(StageId stage, Ticks now) override { tell_all(&Listener::push, stage, now); }
  void pop(StageId stage, Ticks now) override { tell_all(&Listener::pop, stage, now); }
  void enter(const Stay& stay) override { tell_all(&Listener::enter, stay); }
  void leave(const Stay& stay, Ticks now) override { tell_all(&Listener::leave, stay, now); }

 private:
  template <class Method, class... Arguments>
  void tell_all(Method method, const Arguments&... arguments) {
    for (Listener* listener : listeners_) (listener->*method)(arguments...);
  }

  SampledCost& cost_;
  std::unique_ptr<Listener> pair_;
  std::vector<std::shared_ptr<Handler>> handlers_;
  std::vector<Listener*> listeners_;  // in the order of their handlers
  std::unordered_set<const Listener*> members_;
};

}  // namespace flopwatch::impl
