#include "runtime/live/whereabouts.hpp"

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

std::vector<ThreadState> whereabouts(const Profile& snapshot, const Logger& logger) {
  const Registry& registry = logger.registry();
  std::vector<ThreadState> threads;
  auto open = snapshot.open_events.begin();
  for (std::uint32_t slot = 0; slot < logger.threads().size(); ++slot) {
    const Recorder* const recorder = logger.threads().find(slot);
    ThreadState thread{static_cast<std::int32_t>(slot),
                       {},
                       recorder != nullptr ? recorder->open_mpi_call() : OpenMpiCall{}};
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
  }
  return threads;
}

// The call may have begun after a figure was read, so it adds no more than the time outside MPI.
void add_open_mpi_call(Profile& snapshot, const ThreadState& main, StageId stage) {
  const auto add_to = [&](Cell& cell) {
    if (cell.ranks == 0) return;
    Values wait;
    wait.set(metric::mpi_time, std::max(std::min(main.mpi.seconds, cell[metric::time].sum -
                                                                       cell[metric::mpi_time].sum),
                                        0.0));
    cell.add(wait);
  };
  if (main.mpi.function.empty()) return;
  add_to(snapshot.total);
  if (position(stage) < snapshot.stages.size()) add_to(snapshot.stages[position(stage)].total);
  for (StageProfile& each : snapshot.stages) {
    for (auto& [event, cell] : each.events) {
      const auto is_this = [&, id = event](const OpenEvent& open) {
        return open.thread == 0 && open.stage == each.name &&
               open.event == snapshot.events[id].name;
      };
      if (cell[metric::open].sum > 0 &&
          std::any_of(snapshot.open_events.begin(), snapshot.open_events.end(), is_this))
        add_to(cell);
    }
  }
}

Activity activity_in(const Profile& snapshot) {
  const Values total = snapshot.total.sums();
  Activity activity{total[metric::time],  total[metric::mpi_time], 0,
                    total[metric::flops], total[metric::sends],    total[metric::sent_bytes]};
  for (const StageProfile& stage : snapshot.stages) {
    for (const auto& [event, cell] : stage.events) activity.calls += cell[metric::count].sum;
  }
  return activity;
}

}  // namespace flopwatch::impl
