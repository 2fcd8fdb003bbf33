// -log_waits: who sent what to whom, and how much of the time in MPI was waiting, and for whom.
#include "runtime/feature.hpp"

#include "features/waits/attribution.hpp"
#include "ports/gate.hpp"
#include "runtime/core_options.hpp"
#include "runtime/job/exchange.hpp"
#include "runtime/runtime.hpp"

namespace flopwatch::impl {
namespace waits {
namespace {

constexpr FlagOption waits_option{
    {.name = "-log_waits",
     .argument = "[bool]",
     .help = "Tells waiting in MPI from transfer, and counts traffic. It is on with "
             "-log_mpi_calls, and implies that"}};

bool is_wanted(const Options& options) {
  const auto needs_waits = [](const View& view) { return view.format->has(Format::needs_waits); };
  return options.given(waits_option)
      .value_or(options[option::mpi_calls] ||
                std::ranges::any_of(options[option::view], needs_waits));
}

// The final merge comes after the log's handlers have been let go.
struct KeptHandler {
  std::shared_ptr<WaitHandler> handler;
};

std::shared_ptr<WaitHandler> handler_of(const Session& log) {
  return log.with_state<KeptHandler>([](const KeptHandler& kept) { return kept.handler; });
}

class WaitsFeature final : public Feature {
  OptionSpecs options() const override { return {&waits_option}; }

  void configure(Session& /*log*/, Configuration& configuration) override {
    if (is_wanted(configuration.options)) configuration.gate |= gate::partners | gate::mpi_events;
  }

  void start(const std::shared_ptr<Session>& log, const Membership& member) override {
    const TrafficSource* const traffic = Runtime::instance().traffic_source();
    if (traffic == nullptr || log->logger().closed() || !is_wanted(log->options()) ||
        (log->gate() & gate::asked_for) == 0)
      return;
    log->handlers().start_one(WaitHandler::type, [&] {
      return std::make_shared<WaitHandler>(*traffic, member.size() > 1);
    });
    const auto handler = log->handlers().standard<WaitHandler>();
    log->with_state<KeptHandler>([&](KeptHandler& kept) { kept.handler = handler; });
  }

  bool communicates_before_merge(const Session& log) const override {
    return handler_of(log) != nullptr;
  }

  // All ranks thin their samples alike, so that none is sent much more than it has itself.
  void before_merge(Job& job, const Session* log, const Clock& clock, Profile& own) override {
    CallSample sample;
    const bool has_sample = guarded(false, [&] {
      const auto handler = log != nullptr && own.ranks() > 0 ? handler_of(*log) : nullptr;
      if (handler) sample = handler->sample();
      return handler != nullptr;
    });
    sample.lower_threshold(static_cast<sample::Threshold>(
        least_on_all(job, static_cast<std::int64_t>(sample.threshold))));
    std::vector<Outcome> outcomes;
    guarded([&] { outcomes.resize(sample.parts.size()); });

    const Timebase time = agree_on_time(job, clock);
    const Pairing pairing{job, time, std::span{sample.parts}.first(outcomes.size()), outcomes};
    pair_messages(pairing);
    pair_collectives(pairing);
    if (!has_sample) return;
    const auto calls = calls_in(pairing.parts, outcomes, sample.threshold, time);
    log->logger().for_each_thread([&](const Recorder& thread) {
      if (thread.slot() == 0) add_waiting(own, thread, calls);
    });
  }
};

}  // namespace
}  // namespace waits

FLOPWATCH_DEFINE_FEATURE(waits, waits::WaitsFeature);

}  // namespace flopwatch::impl
