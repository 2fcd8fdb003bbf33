#include "runtime/overhead.hpp"

#include <algorithm>
#include <limits>
#include <memory>

#include "handlers/summary.hpp"
#include "handlers/tree.hpp"

namespace flopwatch::impl {
namespace {

// The best of a few batches, since any one can be interrupted.
template <class Action>
double seconds_for(const Clock& clock, Action action) {
  constexpr int batches = 5;
  constexpr int repeats = 100;
  Ticks best = std::numeric_limits<Ticks>::max();
  for (int batch = 0; batch < batches; ++batch) {
    const Ticks start = clock.now();
    for (int i = 0; i < repeats; ++i) action();
    best = std::min(best, elapsed(start, clock.now()));
  }
  return static_cast<double>(best) * clock.seconds_per_tick() / repeats;
}

}  // namespace

void add_overhead_estimate(Profile& profile, const Logger& logger) {
  if (profile.ranks() == 0) return;
  const Clock& clock = logger.clock();
  Registry names;
  const EventId event = names.events.add({"empty"});
  Logger scratch{names, clock, [](const std::string&) {}};
  scratch.start(std::make_shared<Summary>(scratch));
  if (!profile.tree.empty()) scratch.start(std::make_shared<Tree>(scratch));
  Recorder& recorder = scratch.main_thread().updated();

  Run& run = profile.run;
  run.seconds_per_clock_read = seconds_for(clock, [&] { clock.now(); });
  run.seconds_per_pair = seconds_for(clock, [&] {
    recorder.begin(event);
    recorder.end(event);
  });

  // Counting an MPI call costs about as much as a begin and its end.
  double most_pairs = 0;
  bool batched = false;
  for (std::uint32_t slot = 0; slot < logger.threads().size(); ++slot) {
    if (const Recorder* thread = logger.threads().find(slot)) {
      most_pairs = std::max(most_pairs, static_cast<double>(thread->intervals_opened()) +
                                            thread->totals()[metric::mpi_calls] -
                                            static_cast<double>(thread->batched_polls()));
      batched |= thread->batched_polls() > 0;
    }
  }
  if (batched)
    profile.metadata.push_back(
        {"MPI polls", "counted exactly, but their time is an estimate (-log_batch_polls)"});
  Values overhead;
  overhead.set(metric::overhead, most_pairs * run.seconds_per_pair);
  profile.total.add(overhead);
}

}  // namespace flopwatch::impl
