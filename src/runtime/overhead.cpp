#include "runtime/overhead.hpp"

#include <algorithm>
#include <limits>
#include <memory>

#include "record/tree_reading.hpp"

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

// What each kind of call costs on the fast path, in seconds.
struct Prices {
  double clock_read;
  double pair;
  double addition;
};

Prices measure_prices(const Clock& clock) {
  Registry names;
  const EventId event = names.events.add({"empty"});
  Logger scratch{names, clock, [](const std::string&) {}};
  Recorder& recorder = scratch.main_thread().updated();
  return {seconds_for(clock, [&] { clock.now(); }),
          seconds_for(clock, [&] { recorder.begin(event), recorder.end(event); }),
          seconds_for(clock, [&] { recorder.add_flops_to_node(1); })};
}

double calls_of(const CallTree& tree) {
  std::uint64_t calls = 0;
  for (std::uint32_t number = 0, size = tree.size(); number < size; ++number)
    calls += tree[number].calls.get();
  return static_cast<double>(calls);
}

// The MPI layer's own work cannot be tried without MPI. By `make bench`, it costs about half a pair
// for a call, and as much again for a message. A batched poll costs a quarter of one in all.
double cost_to(const Recorder& thread, const Prices& prices) {
  const Values work = work_of(thread);
  const double messages = work[metric::sends] + work[metric::receives] + work[metric::reductions];
  const double pairs = calls_of(thread.tree()) + (work[metric::mpi_calls] + messages) / 2 -
                       1.25 * static_cast<double>(thread.batched_polls());
  return pairs * prices.pair + static_cast<double>(thread.additions_of_work()) * prices.addition +
         thread.measured_cost();
}

// By `make bench` too. Those of all threads are charged to one.
double cost_of_wrappers(const Profile& profile, const Prices& prices) {
  const FileUse files = sum_of(profile.files);
  double pairs = 3 * (files.calls() + files.syncs) + 25 * files.opens;
  for (const ParallelRegion& region : profile.regions) pairs += 5 * region.calls;
  return pairs * prices.pair;
}

}  // namespace

void add_overhead_estimate(Profile& profile, const Logger& logger) {
  if (profile.ranks() == 0) return;
  const Prices prices = measure_prices(logger.clock());
  profile.run.seconds_per_clock_read = prices.clock_read;
  profile.run.seconds_per_pair = prices.pair;

  double most = 0;
  bool batched = false;
  logger.for_each_thread([&](const Recorder& thread) {
    most = std::max(most, cost_to(thread, prices));
    batched |= thread.batched_polls() > 0;
  });
  if (batched)
    profile.metadata.push_back(
        {"MPI polls", "counted exactly, but their time is an estimate (-log_batch_polls)"});
  Values overhead;
  overhead.set(metric::overhead, most + cost_of_wrappers(profile, prices));
  profile.total.add(overhead);
}

}  // namespace flopwatch::impl
