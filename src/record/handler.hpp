// How the things that gather or forward events plug into a logger.
#pragma once

#include <atomic>
#include <functional>
#include <vector>

#include "ports/call_part.hpp"
#include "profile/profile.hpp"
#include "profile/transfer.hpp"
#include "record/clock.hpp"
#include "record/sites.hpp"

namespace flopwatch::impl {

class Recorder;

// An event from its begin to its end.
struct Call {
  EventId event() const { return site->event; }

  const Site* site = nullptr;
  // Where the summary counts it: in Main Stage during a pause, and nowhere if it is muted.
  const Site* row = nullptr;
  Ticks start = 0;
  const Objects* objects = nullptr;    // those given to the begin or end that is being told
  std::atomic<bool> is_frozen{false};  // by a pause
};

// Hears what one thread does. Only that thread calls it, so it needs no locks.
class Listener {
 public:
  virtual ~Listener() = default;

  // Every call of an event that is on, recursive and overlapping ones too. An end comes only if
  // the begin did, and `call` keeps its address in between.
  virtual void begin(const Call& /*call*/) {}
  virtual void end(const Call& /*call*/, Ticks /*now*/) {}
  // Whether those two cost no more than the recorder does, so that it need not time them.
  virtual bool is_quick() const { return false; }

  // The thread's own stage stack, replayed when the handler starts and unwound when it stops.
  virtual void push(StageId /*stage*/, Ticks /*now*/) {}
  virtual void pop(StageId /*stage*/, Ticks /*now*/) {}
};

// Hears of one thread's collectives of MPI, as they return.
class CollectiveListener {
 public:
  virtual ~CollectiveListener() = default;

  // Calls from one place in the program have the same number.
  virtual void add_call(std::uintptr_t /*call_site*/, Ticks /*now*/) noexcept {}
};

enum class SpanEdge : std::uint8_t { begin, end };

// What handlers want to hear from one thread. Each list takes any number of subscribers.
struct Subscriptions {
  template <class... Arguments>
  using List = std::vector<std::function<void(Arguments...)>>;

  // A subscriber to `calls` takes the thread off its fast path.
  std::vector<Listener*> calls;
  std::vector<Listener*> mpi_calls;  // those that are no events, as if they were
  std::vector<Listener*> stages;
  // Only the first is told, since a loop would lengthen every collective.
  std::vector<CollectiveListener*> collectives;

  List<> stage_changes;  // after a push or pop, a pause, or a move of the stage that is followed
  List<> stops;          // the thread has noticed that the handler stopped
  // The thread has waited for other ranks from the call's start until then.
  List<const Call&, Ticks> syncs;
  List<const Object&, bool /*is_created*/, StageId, Ticks> objects;
  List<const Object&, const char*> object_names;  // just before the object is destroyed
  List<GaugeId, double> gauges;
  // From inside a call of MPI, with the time at which that was entered and the time now.
  // A subscriber may give a post a ticket, which then comes with its receive.
  List<Transfer&, Ticks, Ticks> transfers;
  // Likewise for MPI's calls on files, with the file's path, or none.
  List<const FileCall&, std::string_view, Ticks, Ticks> mpi_file_calls;
  // Likewise for the sample of its calls. A subscriber raises the threshold to what it wants.
  List<const CallPart&, Ticks, Ticks, sample::Threshold&> call_parts;
  List<std::int32_t, Ticks> receives_of_call;  // see AdapterHost::sampled_call_received
  List<StepSource> steps;                      // one has ended
  List<GpuStream, SpanEdge> gpu_spans;
  List<double> gpu_flops;

  void add(const Subscriptions& more);
};

class Handler {
 public:
  // What it takes from the threads' call trees, which then mark the calls made while it runs.
  enum class Reads : std::uint8_t { nothing, rows, paths };

  virtual ~Handler() = default;

  virtual Reads reads() const { return Reads::nothing; }

  // Called by each thread, once for its slot, when it first notices the handler.
  virtual Subscriptions subscribe(Recorder& /*thread*/) { return {}; }

  // Adds what was gathered to a profile whose names are filled in. Called from any thread at any
  // time; must change nothing.
  virtual void contribute(Profile& /*profile*/, Rank /*rank*/) const {}
  // The same after all handlers have contributed, for what builds on their figures.
  virtual void conclude(Profile& /*profile*/, Rank /*rank*/) const {}

  // The same for the figures of one event or, with no_id, one stage. That may be all_stages.
  virtual void add_figures(EventId /*event*/, StageId /*stage*/, Values& /*values*/) {}
  // Before a report or the exit: waits, for a bounded time, for what it has yet to learn.
  virtual void flush() {}

  // The handler has been stopped for good. Unless `may_block`, it must not wait long for threads.
  virtual void dismiss(bool /*may_block*/) {}
};

}  // namespace flopwatch::impl
