#include "runtime/live/writer.hpp"

#include <algorithm>
#include <utility>

#include "reports/json.hpp"
#include "runtime/live/whereabouts.hpp"
#include "system/processes.hpp"
#include "system/signal_watch.hpp"

namespace flopwatch::impl {
namespace {

Activity since(const Activity& before, const Activity& now) {
  const auto gain = [&](double Activity::*figure) {
    return std::max(now.*figure - before.*figure, 0.0);
  };
  return {gain(&Activity::seconds), gain(&Activity::mpi_time), gain(&Activity::calls),
          gain(&Activity::flops),   gain(&Activity::sends),    gain(&Activity::sent_bytes)};
}

}  // namespace

// A rank that recorded before MPI started learns its job only then, and takes back its first file.
std::string LiveWriter::write(const LivePlan& plan, const LastWords& words) {
  std::optional<LiveFile> outdated;
  if (!file_ || plan.origin.job != planned_job_ || plan.folder != file_->folder()) {
    outdated = std::exchange(file_, LiveFile{plan.folder, plan.origin.job, plan.rank});
    planned_job_ = plan.origin.job;
  }
  const Profile profile = snapshot(plan, words);
  if (profile.ranks() == 0) return {};
  std::string problem = file_->replace(json_report(profile));
  if (outdated && outdated->folder() == plan.folder && problem.empty()) outdated->remove();
  return problem;
}

Profile LiveWriter::snapshot(const LivePlan& plan, const LastWords& words) {
  const Logger& logger = plan.log->logger();
  Profile profile = plan.log->snapshot(plan.rank, plan.process);
  if (profile.ranks() == 0) return profile;

  RankState& state = profile.states.emplace_back();
  state.rank = plan.rank;
  state.origin = plan.origin;
  state.origin.job = file_->job();
  state.taken = seconds_since_1970();
  state.interval = plan.interval;
  state.ending = words.ending;
  if (words.signal != 0) state.signal = signal_watch::name_of(words.signal);
  state.abort_code = words.abort_code;
  state.threads = whereabouts(profile, logger);
  add_open_mpi_call(profile, state.threads.front(), logger.main_thread_stage());
  const Activity activity = activity_in(profile);
  state.recent = since(std::exchange(so_far_, activity), activity);
  return profile;
}

}  // namespace flopwatch::impl
