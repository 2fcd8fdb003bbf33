// The part of -log_system that shows how a run changes: its steps, and its figures over time.
#include "runtime/feature.hpp"

#include <chrono>

#include "features/steps/step_handler.hpp"
#include "runtime/core_options.hpp"
#include "runtime/run_mode.hpp"
#include "runtime/session.hpp"
#include "system/timer_thread.hpp"

namespace flopwatch::impl {
namespace over_time {
namespace {

struct Progress {
  bool has_started_mpi = false;
  std::shared_ptr<std::atomic<bool>> is_timed{};  // null until the timer thread is asked
};

void end_spans_in_time(const std::shared_ptr<Session>& log,
                       const std::shared_ptr<StepHandler>& handler,
                       const std::shared_ptr<std::atomic<bool>>& is_timed) {
  using Time = std::optional<timer_thread::Time>;
  timer_thread::add([log, handler, is_timed](bool /*is_last*/) {
    return guarded(Time{}, [&]() -> Time {
      const std::optional<double> seconds = *is_timed ? handler->end_due_spans() : std::nullopt;
      if (!seconds) return std::nullopt;
      return FutexEvent::Clock::now() +
             std::chrono::ceil<std::chrono::microseconds>(std::chrono::duration<double>{*seconds});
    });
  });
}

class StepsFeature final : public Feature {
  void configure(Session& log, Configuration& configuration) override {
    if (const auto handler = log.handlers().standard<StepHandler>())
      handler->set_wanted(configuration.options[option::system]);
  }

  void add_to_summary(Session& log, const Options& options) override {
    if (!options[option::system]) return;
    log.handlers().start_one(StepHandler::type, [&] {
      return std::make_shared<StepHandler>(log.logger(), log.handlers().standard<Summary>());
    });
  }

  // A linked program gets no thread for this.
  void start(const std::shared_ptr<Session>& log, const Membership& member) override {
    const auto handler = log->handlers().standard<StepHandler>();
    if (!handler || log->logger().closed()) return;
    log->with_state<Progress>([&](Progress& progress) {
      if (member.is_in_job() && !std::exchange(progress.has_started_mpi, true))
        handler->note_start_of_mpi();
      if (!run_mode::is_on() || progress.is_timed) return;
      progress.is_timed = std::make_shared<std::atomic<bool>>(true);
      end_spans_in_time(log, handler, progress.is_timed);
    });
  }

  void stop(const SessionEnd& end) override {
    end.session->with_state<Progress>([](const Progress& progress) {
      if (progress.is_timed && progress.is_timed->exchange(false))
        timer_thread::wake_event().notify();
    });
  }
};

}  // namespace
}  // namespace over_time

FLOPWATCH_DEFINE_FEATURE(steps, over_time::StepsFeature);

}  // namespace flopwatch::impl
