// How the things that gather or forward events plug into a logger.
#pragma once

#include <memory>

#include "profile/profile.hpp"
#include "profile/transfer.hpp"
#include "record/interval.hpp"

namespace flopwatch::impl {

// A handler's ear on one thread slot. Only the thread in that slot calls it, so it needs no locks.
class Listener {
 public:
  virtual ~Listener() = default;

  // Every call of an event that is on, recursive and overlapping ones too. An end comes only if
  // the begin did, and `call` keeps its address in between.
  virtual void begin(const Call& call) = 0;
  virtual void end(const Call& call, Ticks now) = 0;

  // For a listener whose speed matters: one that tells both it and `other` of calls, in either
  // order, without a loop over the two. Null if it has none for `other`.
  virtual std::unique_ptr<Listener> paired_with(Listener& /*other*/) { return nullptr; }

  // For a listener that keeps only sums: the open call stands for so many more.
  virtual bool takes_repeats() const { return false; }
  virtual void repeat(const Call& /*call*/, std::uint32_t /*times*/) {}

  // An open call stops and starts counting in a flat profile, for a pause.
  virtual void freeze(const Call& /*call*/, Ticks /*now*/) {}
  virtual void thaw(const Call& /*call*/, Ticks /*now*/) {}
  // The thread has waited for other ranks since the start of `call`, which is told only here.
  virtual void synced(const Call& /*call*/, Ticks /*now*/) {}

  virtual void created(const Object& /*object*/, StageId /*stage*/, Ticks /*now*/) {}
  virtual void destroyed(const Object& /*object*/, StageId /*stage*/, Ticks /*now*/) {}

  virtual void sampled(GaugeId /*gauge*/, double /*value*/) {}

  // At most one listener hears of MPI's traffic, from inside a call that was entered at `entered`.
  // For a post, it returns the ticket that is to come with the receive.
  virtual bool hears_transfers() const { return false; }
  virtual Ticket transferred(const Transfer& /*transfer*/, Ticks /*entered*/, Ticks /*now*/) {
    return 0;
  }

  // These bracket work that the thread gives to a GPU.
  virtual void begin_span(GpuStream /*stream*/) {}
  virtual void end_span(GpuStream /*stream*/) {}
  virtual void added_gpu_flops(double /*flops*/) {}

  // The thread has noticed that the handler started or stopped, at that time.
  virtual void start(Ticks /*now*/) {}
  virtual void stop(Ticks /*now*/) {}

  // The thread's own stage stack, replayed when the handler starts and unwound when it stops.
  virtual void push(StageId /*stage*/, Ticks /*now*/) {}
  virtual void pop(StageId /*stage*/, Ticks /*now*/) {}

  // The same seen as stays, which follow each other without gap or overlap.
  virtual void enter(const Stay& /*stay*/) {}
  virtual void leave(const Stay& /*stay*/, Ticks /*now*/) {}
};

class Handler {
 public:
  virtual ~Handler() = default;

  // The listener for a slot, the same one each time. Slot 0 is the main thread's.
  // Called from any thread, when it first notices the handler.
  virtual Listener& listener(std::uint32_t slot) = 0;

  // Adds what was gathered to a profile whose names are filled in. Called from any thread at any
  // time; must change nothing.
  virtual void contribute(Profile& /*profile*/, Rank /*rank*/) const {}

  // The handler has been stopped for good. Unless `patient`, it must not wait long for threads.
  virtual void dismiss(bool /*patient*/) {}
};

}  // namespace flopwatch::impl
