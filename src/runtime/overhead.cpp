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

// What each kind of call costs, in seconds.
struct Prices {
  double clock_read;
  double pair;
  double pair_on_main_thread;
  double addition;
  double mpi_call;  // without the pair of its event
  double message;
};

// The scratch logger has no MPI layer, whose work for a message is about as much as the recorder's.
Prices measure_prices(const Logger& logger, bool has_tree) {
  const Clock& clock = logger.clock();
  Registry names;
  const EventId event = names.events.add({"empty"});
  Logger scratch{names, clock, [](const std::string&) {}};
  scratch.start(std::make_shared<Summary>(scratch));
  if (has_tree) scratch.start(std::make_shared<Tree>(scratch));
  Recorder& recorder = scratch.main_thread().updated();
  const auto around = [&](auto work) {
    return seconds_for(clock, [&] {
      recorder.begin(event);
      work();
      recorder.end(event);
    });
  };
  const auto call_mpi = [&](bool with_message) {
    recorder.enter_mpi();
    for (const MetricId id : {metric::sends, metric::sent_bytes}) {
      if (with_message) recorder.add_inside_mpi(id, 1);
    }
    recorder.leave_mpi();
  };

  Prices prices{};
  prices.clock_read = seconds_for(clock, [&] { clock.now(); });
  prices.pair = prices.pair_on_main_thread = around([] {});
  prices.addition = seconds_for(clock, [&] { recorder.add_flops(1); });
  const double call = around([&] { call_mpi(false); });
  prices.mpi_call = std::max(call - prices.pair, 0.0);
  prices.message = std::max(2 * (around([&] { call_mpi(true); }) - call), prices.pair / 2);
  if (logger.others_work()) {
    scratch.admit_thread().updated().add_flops(1);
    recorder.updated();
    prices.pair_on_main_thread = around([] {});
  }
  return prices;
}

double cost_to(const Recorder& thread, const Prices& prices) {
  const Totals& totals = thread.totals();
  const auto batched = static_cast<double>(thread.batched_polls());
  const double pair = thread.slot() == 0 ? prices.pair_on_main_thread : prices.pair;
  return static_cast<double>(thread.intervals_opened()) * pair +
         static_cast<double>(thread.additions_of_work()) * prices.addition +
         (totals[metric::mpi_calls] - batched) * prices.mpi_call + batched * prices.pair / 4 +
         (totals[metric::sends] + totals[metric::receives] + totals[metric::reductions]) *
             prices.message +
         thread.measured_cost();
}

}  // namespace

void add_overhead_estimate(Profile& profile, const Logger& logger) {
  if (profile.ranks() == 0) return;
  const Prices prices = measure_prices(logger, !profile.tree.empty());
  profile.run.seconds_per_clock_read = prices.clock_read;
  profile.run.seconds_per_pair = prices.pair;

  double most = 0;
  bool batched = false;
  for (std::uint32_t slot = 0; slot < logger.threads().size(); ++slot) {
    if (const Recorder* thread = logger.threads().find(slot)) {
      most = std::max(most, cost_to(*thread, prices));
      batched |= thread->batched_polls() > 0;
    }
  }
  if (batched)
    profile.metadata.push_back(
        {"MPI polls", "counted exactly, but their time is an estimate (-log_batch_polls)"});
  Values overhead;
  overhead.set(metric::overhead, most);
  profile.total.add(overhead);
}

}  // namespace flopwatch::impl
