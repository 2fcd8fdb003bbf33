// -log_overhead: the budget for timing, and the ticks of the coarse clock that it needs.
#include "runtime/feature.hpp"

#include <chrono>
#include <random>

#include "runtime/session.hpp"
#include "system/streams.hpp"
#include "system/timer_thread.hpp"

namespace flopwatch::impl {
namespace timing {
namespace {

std::optional<double> parse_percent(const Option& option, Problems& problems) {
  Problems ignored;
  Option number = option;
  if (number.value.ends_with('%')) number.value.pop_back();
  const std::optional<double> percent = parse_number(number, ignored);
  return percent && *percent <= 100 ? percent : refuse(option, "a number from 0 to 100", problems);
}

constexpr TypedOption<parse_percent> overhead_option{
    {.name = "-log_overhead",
     .argument = "PERCENT",
     .help = "Times only some calls of tiny events, to keep timing under that share of the run",
     .by_default = "0",
     .under_run = "1",
     .suits_plain_programs = true}};

// The jitter keeps it from falling into step with the program.
class Ticker {
 public:
  explicit Ticker(const std::shared_ptr<Session>& log) : log_{log} {}

  std::optional<timer_thread::Time> operator()(bool /*is_last*/) {
    using namespace std::chrono;
    const std::shared_ptr<Session> log = log_.lock();
    if (!log || log->logger().closed()) return std::nullopt;
    const timer_thread::Time now = FutexEvent::Clock::now();
    if (!log->logger().coarse_clock().is_running()) {
      due_.reset();
      return now + 1s;
    }
    if (due_ && now < *due_) return due_;
    if (due_) log->logger().tick();
    const duration<double> period{CoarseClock::mean_period_in_seconds * jitter_(random_)};
    return due_ = now + duration_cast<microseconds>(period);
  }

 private:
  std::weak_ptr<Session> log_;
  std::optional<timer_thread::Time> due_;
  std::minstd_rand random_{static_cast<std::uint32_t>(getpid())};
  std::uniform_real_distribution<double> jitter_{0.75, 1.25};
};

struct Ticking {
  bool has_started = false;
};

class OverheadFeature final : public Feature {
  OptionSpecs options() const override { return {&overhead_option}; }

  // Without the ticks, rare long calls would be lost.
  void start(const std::shared_ptr<Session>& log, const Membership& /*member*/) override {
    Logger& logger = log->logger();
    const double share = log->options()[overhead_option] / 100;
    if (logger.closed() || share == logger.settings()->timing.share) return;
    std::error_code error;
    log->with_state<Ticking>([&](Ticking& ticking) {
      if (!ticking.has_started) error = timer_thread::add(Ticker{log}, timer_thread::Turn::last);
      ticking.has_started = !error;
    });
    if (error)
      return warn("every call is timed, since no thread could be started: ", error.message());
    logger.limit_timing(TimingTerms::measured(logger.clock(), share));
  }

  void after_reports(const SessionEnd& /*end*/) override { timer_thread::wake_event().notify(); }
};

}  // namespace
}  // namespace timing

FLOPWATCH_DEFINE_FEATURE(overhead, timing::OverheadFeature);

}  // namespace flopwatch::impl
