#include "features/live/writer.hpp"

#include <algorithm>
#include <utility>

#include "analysis/over_time.hpp"
#include "features/live/thread_states.hpp"
#include "reports/json.hpp"
#include "system/files.hpp"

namespace flopwatch::impl {
namespace {

// Which collective ends the inferred steps can change from one snapshot to the next.
Activity since(const Activity& before, const Activity& now, const Profile& snapshot) {
  Activity recent = now;
  for (const auto figure :
       {&Activity::seconds, &Activity::mpi_time, &Activity::calls, &Activity::flops,
        &Activity::sends, &Activity::sent_bytes, &Activity::steps})
    recent.*figure = std::max(now.*figure - before.*figure, 0.0);
  if (now.steps_are_inferred) recent.steps = inferred_steps_in_last(snapshot, recent.seconds);
  if (before.resident > 0 && now.resident > 0)
    recent.resident_change = now.resident - before.resident;
  return recent;
}

}  // namespace

// A rank that recorded before MPI started learns its job only then, and takes back its first file.
std::string LiveWriter::write(const LivePlan& plan, const Profile& snapshot, RankState state) {
  if (!file_ || plan.origin.job != planned_job_ || plan.folder != planned_folder_) {
    const std::optional<LiveFile> outdated =
        std::exchange(file_, LiveFile{plan.folder, plan.origin.job, plan.rank});
    if (outdated && (plan.backup || outdated->folder() == plan.folder)) outdated->remove();
    planned_job_ = plan.origin.job;
    planned_folder_ = plan.folder;
    has_made_folder_ = false;
  }
  const Activity activity = activity_in(snapshot);
  state.recent = since(std::exchange(so_far_, activity), activity, snapshot);
  std::error_code error = write_to_file(plan, snapshot, state);
  if (!plan.backup) return error && file_->is_worth_a_warning() ? error.message() : "";

  // Only last words move, since a passing failure would scatter the ranks' files.
  if (!error || state.ending == Ending::none) return {};
  for (const std::filesystem::path& spare : plan.backup->spare_folders) {
    remove_empty_folder(file_->folder());
    file_.emplace(spare / plan.folder.filename(), plan.origin.job, plan.rank);
    if (!write_to_file(plan, snapshot, state)) return {};
  }
  return plan.rank == 0 ? error.message() : "";
}

// The folder of -log_live is not made a second time, since the user may have removed it on purpose.
std::error_code LiveWriter::write_to_file(const LivePlan& plan, const Profile& snapshot,
                                          RankState state) {
  std::error_code error;
  if (plan.backup) {
    error = make_own_folder(file_->folder());
  } else if (!has_made_folder_) {
    std::filesystem::create_directories(file_->folder(), error);
  }
  state.origin.job = file_->job();
  if (!error)
    error =
        file_->replace([&](const TextSink& sink) { write_json_report(snapshot, {state}, sink); });
  has_made_folder_ |= !error;
  return error;
}

void LiveWriter::remove() {
  if (!file_) return;
  file_->remove();
  remove_empty_folder(file_->folder());
}

}  // namespace flopwatch::impl
