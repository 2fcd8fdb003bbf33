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
  double untimed_pair;
  double addition;
};

Prices measure_prices(const Clock& clock) {
  Registry names;
  const EventId event = names.events.add({"empty"});
  Logger scratch{names, clock, [](const std::string&) {}};
  Recorder& recorder = scratch.main_thread().updated();
  const double clock_read = seconds_for(clock, [&] { clock.now(); });
  return {clock_read, seconds_for(clock, [&] { recorder.begin(event), recorder.end(event); }),
          TimingTerms{.clock_read = clock_read}.counting_cost(),
          seconds_for(clock, [&] { recorder.add_flops_to_node(1); })};
}

// The MPI layer's own work cannot be tried without MPI. By `make bench`, it costs about half a pair
// for a timed call, and as much again for a message. It doubles the cost of an untimed poll.
double cost_of_calls(const CallTree& tree, const Prices& prices) {
  const TimingTerms terms{.clock_read = prices.clock_read};
  double cost =
      static_cast<double>(tree.budget().samples()) * (terms.sample_cost() - terms.exact_cost());
  for (std::uint32_t number = 0, size = tree.size(); number < size; ++number) {
    const Node& node = tree[number];
    const auto untimed = static_cast<double>(tree.budget().uncertainty_of(node).untimed_calls);
    const double timed = std::max(static_cast<double>(node.calls.get()) - untimed, 0.0);
    cost += timed * prices.pair * (node.label.is_mpi() ? 1.5 : 1) +
            untimed * prices.untimed_pair * (node.label.is_mpi() ? 2 : 1);
  }
  return cost;
}

double cost_to(const Recorder& thread, const Prices& prices) {
  const Values work = work_of(thread);
  const double messages = work[metric::sends] + work[metric::receives] + work[metric::reductions];
  return cost_of_calls(thread.tree(), prices) + messages / 2 * prices.pair +
         static_cast<double>(thread.additions_of_work()) * prices.addition + thread.measured_cost();
}

// By `make bench` too. Those of all threads are charged to one.
double cost_of_wrappers(const Profile& profile, const Prices& prices) {
  const FileUse files = sum_of(profile.files);
  double pairs = 3 * (files.calls() + files.syncs) + 25 * files.opens -
                 profile.total[metric::untimed_file_calls].sum;
  for (const ParallelRegion& region : profile.regions) pairs += 5 * region.calls;
  return pairs * prices.pair;
}

}  // namespace

void add_overhead_estimate(Profile& profile, const Logger& logger) {
  if (profile.ranks() == 0) return;
  const Prices prices = measure_prices(logger.clock());
  profile.run.seconds_per_clock_read = prices.clock_read;
  profile.run.seconds_per_pair = prices.pair;
  if (logger.has_limited_timing()) profile.run.seconds_per_untimed_pair = prices.untimed_pair;

  double most = 0;
  logger.for_each_thread(
      [&](const Recorder& thread) { most = std::max(most, cost_to(thread, prices)); });
  Values overhead;
  overhead.set(metric::overhead, most + cost_of_wrappers(profile, prices));
  profile.total.add(overhead);
}

}  // namespace flopwatch::impl
