#include "features/live/thread_states.hpp"

#include <algorithm>
#include <string>
#include <utility>

namespace flopwatch::impl {
namespace {

class PathBuilder {
 public:
  explicit PathBuilder(std::string main_stage_name) : stage_{std::move(main_stage_name)} {}

  void enter(const std::string& stage) {
    if (stage != stage_) path.push_back({stage_ = stage, true, 0});
  }

  std::vector<Step> path;

 private:
  std::string stage_;
};

}  // namespace

std::vector<ThreadState> thread_states(const Profile& snapshot, const Logger& logger) {
  const Registry& registry = logger.registry();
  std::vector<ThreadState> threads;
  auto open = snapshot.open_events.begin();
  logger.for_each_thread([&](const Recorder& recorder) {
    const std::uint32_t slot = recorder.slot();
    ThreadState thread{static_cast<std::int32_t>(slot), {}, recorder.open_mpi_call()};
    PathBuilder builder{registry.stages[main_stage].name};
    for (; open != snapshot.open_events.end() && open->thread == thread.thread; ++open) {
      builder.enter(open->stage);
      if (open->event != thread.mpi.function)
        builder.path.push_back({open->event, false, open->seconds});
    }
    if (slot == 0) builder.enter(registry.stages[logger.main_thread_stage()].name);
    thread.path = std::move(builder.path);
    if (slot == 0 || !thread.path.empty() || !thread.mpi.function.empty())
      threads.push_back(std::move(thread));
  });
  return threads;
}

Activity activity_in(const Profile& snapshot) {
  const Values total = snapshot.total.sums();
  Activity activity{total[metric::time],  total[metric::mpi_time], 0,
                    total[metric::flops], total[metric::sends],    total[metric::sent_bytes]};
  for (const StageProfile& stage : snapshot.stages) {
    for (const auto& [event, cell] : stage.events) activity.calls += cell[metric::count].sum;
  }
  activity.steps = static_cast<double>(snapshot.steps.most);
  activity.steps_are_inferred = snapshot.steps.are_inferred();
  if (const SpanSeries* const resident = snapshot.spans.figure(span_figure::resident))
    activity.resident = known_or(resident->sum.back(), 0);
  return activity;
}

}  // namespace flopwatch::impl
