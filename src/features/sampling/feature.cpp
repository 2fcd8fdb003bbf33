// -log_sample: where the time goes, by function, from samples of the threads' call stacks.
#include "runtime/feature.hpp"

#include <mutex>

#include "features/sampling/sampler.hpp"
#include "features/sampling/signal_guards.hpp"
#include "profile/numbers.hpp"
#include "runtime/run_mode.hpp"
#include "runtime/session.hpp"
#include "system/signal_hiding.hpp"

namespace flopwatch::impl {
namespace sampling {
namespace {

std::optional<double> parse_rate(const Option& option, Problems& problems) {
  const double rate = number_from(option.value).value_or(0);
  if (rate >= 1 && rate <= 10'000) return rate;
  return refuse(option, "a number from 1 to 10000", problems);
}

constexpr FlagOption sample{{.name = "-log_sample",
                             .argument = "[bool]",
                             .help = "Samples the call stacks of all busy threads",
                             .under_run = "",
                             .needs_summary = true,
                             .suits_plain_programs = true,
                             .is_intrusive = true}};
constexpr TypedOption<parse_rate> sample_rate{{.name = "-log_sample_rate",
                                               .argument = "HZ",
                                               .help = "How many samples a thread gets in a second",
                                               .by_default = "100",
                                               .suits_plain_programs = true}};

// It is what a log's snapshots take the samples from.
class SampleHandler final : public Handler {
 public:
  static constexpr const char* type = "samples";

  SampleHandler(Logger& logger, const Sampler::Settings& settings) : sampler{logger, settings} {}

  void contribute(Profile& profile, Rank rank) const override {
    sampler.add_to(profile, rank);
    profile.start_up_stacks = start_up_stacks;
  }

  mutable Sampler sampler;
  Stacks start_up_stacks;
};

bool was_asked_for(const Options& options) {
  return std::ranges::any_of(options.all(), [](const Option& option) {
    return option.name == sample.name && option.source != run_mode::source;
  });
}

void divert_c_library() {
  Diversion diversion;
  hide_signal_handlers(diversion);
  add_signal_guards(diversion);
  diversion.apply();
}

constinit std::mutex changing;

// It keeps its log alive. It is never destroyed, since the process may exit at any moment.
std::shared_ptr<Sampler>& running() {
  static auto* const sampler = new std::shared_ptr<Sampler>;
  return *sampler;
}

// From the provisional log, until the real one takes them.
Stacks& start_up_stacks() {
  static auto* const stacks = new Stacks;
  return *stacks;
}

void stop_running() {
  if (const auto sampler = std::exchange(running(), nullptr)) sampler->stop();
}

class SamplingFeature final : public Feature {
  OptionSpecs options() const override { return {&sample, &sample_rate}; }

  // A log is sampled once, at the rate that is in force when that begins.
  void start(const std::shared_ptr<Session>& session, const Membership& /*member*/) override {
    const std::lock_guard lock{changing};
    const Options options = session->options();
    if (session->logger().closed()) return;
    const auto needs_samples = [](const View& view) {
      return view.format->needs == Format::samples;
    };
    if (!options.given(sample).value_or(std::ranges::any_of(session->views(), needs_samples)))
      return stop_running();
    if (running()) return running()->set_paused(false);
    if (session->handlers().standard<SampleHandler>()) return;

    if (!std::exchange(has_diverted_, true)) divert_c_library();
    session->start_tree();
    auto handler = std::make_shared<SampleHandler>(
        session->logger(), Sampler::Settings{options[sample_rate], was_asked_for(options)});
    handler->start_up_stacks = std::exchange(start_up_stacks(), {});
    session->handlers().start_one(SampleHandler::type, [&] { return handler; });
    running() = {session, &handler->sampler};
    running()->start(running());
  }

  // Some MPIs and network drivers have been seen to fail under signals while they start and end.
  void before_joining_job() override {
    const std::lock_guard lock{changing};
    if (running()) running()->set_paused(true);
  }
  void before_leaving_job(Session& /*log*/) override { before_joining_job(); }

  void stop(const SessionEnd& end) override {
    const std::lock_guard lock{changing};
    const std::shared_ptr<Sampler> sampler = running();
    stop_running();
    if (sampler && end.session->is_provisional()) start_up_stacks() = sampler->leading_stacks();
  }

  void after_fork() override {
    new (&changing) std::mutex;
    if (running()) running()->abandon_in_child();
    new (&running()) std::shared_ptr<Sampler>;
    new (&start_up_stacks()) Stacks;
  }

  bool has_diverted_ = false;
};

}  // namespace
}  // namespace sampling

FLOPWATCH_DEFINE_FEATURE(sampling, sampling::SamplingFeature);

}  // namespace flopwatch::impl
