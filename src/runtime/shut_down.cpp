#include "runtime/shut_down.hpp"

#include <algorithm>
#include <map>

#include "analysis/wording.hpp"
#include "handlers/summary.hpp"
#include "profile/unite.hpp"
#include "reports/json.hpp"
#include "runtime/exit_status.hpp"
#include "runtime/run_mode.hpp"
#include "system/streams.hpp"

namespace flopwatch::impl {
namespace {

// The others are of the whole process, or have other ids in the job's profile.
Values work_and_time_in(const Cell& cell) {
  Values values;
  cell.sums().for_each([&](MetricId id, double value) {
    if (id <= metric::open) values.set(id, value);
  });
  return values;
}

}  // namespace

Profile with_shut_down(Profile job, const Profile& later) {
  std::vector<EventInfo> names = later.events;
  const Positions positions =
      unite(job.events, names, &EventInfo::name, [](const auto& /*a*/, const auto& /*b*/) {});
  std::map<std::uint32_t, Values> events;
  for (const StageProfile& stage : later.stages) {
    for (const auto& [event, cell] : stage.events)
      events[positions[event]].add(work_and_time_in(cell));
  }
  Values total = work_and_time_in(later.total);
  total.set(metric::count, 1);
  job.run.shut_down_seconds = total[metric::time];

  if (std::ranges::count(job.stages, shut_down_stage, &StageProfile::name) > 0) return job;
  StageProfile& stage = job.stages.emplace_back(StageProfile{
      std::string{shut_down_stage}, false, Cell::of_rank(0, std::move(total)), {}, {}});
  for (auto& [event, values] : events) stage.events.emplace(event, Cell::of_rank(0, values));
  return job;
}

void ShutDown::begin(Registry& registry, const Clock& clock) {
  auto log = std::make_shared<Session>(registry, clock);
  log->logger().misuses().ignore_all();
  log->start_summary();
  log_ = std::move(log);
}

// Writing a large profile again takes a while, and a short time would not show in it.
void ShutDown::add_to_saved_profile() const {
  if (!log_) return;
  const Profile later = log_->logger().snapshot(0, {log_->handlers().standard<Summary>()});
  const double seconds = later.total[metric::time].sum;
  const bool has_events = std::ranges::any_of(
      later.stages, [](const StageProfile& stage) { return !stage.events.empty(); });
  if (!has_events && seconds < std::max(0.1, run_seconds(*reported_) / 100)) return;

  Profile whole = with_shut_down(*reported_, later);
  whole.run.exit_status = exit_status::known();
  const bool is_saved = exit_status::replace_profiles(
      files_, [&](const TextSink& sink) { write_json_report(whole, sink); });
  if (is_saved && run_mode::is_on() && seconds >= std::max(1.0, run_seconds(whole) / 10))
    warn("rank 0 went on for " + say::duration(seconds) + " after MPI_Finalize. ",
         "That is now in the saved profile too");
}

}  // namespace flopwatch::impl
