#include "runtime/job/delivery.hpp"

#include <algorithm>
#include <mutex>
#include <optional>

#include "runtime/boundary.hpp"

namespace flopwatch::impl {
namespace {

constinit std::mutex one_meeting_at_a_time;

// Another part of the job may have written a report of the same name, which is then left alone.
Views beside_others(Views views) {
  for (View& view : views) {
    if (!view.file.empty() && view.mode == WriteMode::replace && !view.replaceable &&
        !view.found_unwritable)
      view.replaceable = view.version_at_start;
  }
  return views;
}

Budget budget_for(const Views& views, Budget budget) {
  for (const View& view : views) {
    if (view.format->needs == Format::every_rank) return Budget::unlimited();
    if (view.format->needs == Format::tree) budget.sums_large_tree = false;
  }
  return budget;
}

}  // namespace

Status Delivery::deliver(const Views& views, Occasion occasion) {
  std::optional<Profile> merged;
  Status status = FLOPWATCH_OK;
  const bool wanted = !views.empty() && !per_rank;
  const bool is_whole_job = job != nullptr && job->size() == 1;  // which saves a copy
  if (job != nullptr && !is_whole_job) {
    const std::lock_guard lock{one_meeting_at_a_time};
    status = guarded([&] {
      merged = meet(*job, occasion, profile(), wanted, budget_for(views, budget), preparation);
    });
  }
  if (merged && job->rank() != 0) return status;
  const std::shared_ptr<const Profile> gathered =
      merged                   ? std::make_shared<const Profile>(std::move(*merged))
      : is_whole_job && wanted ? own
                               : nullptr;
  if (gathered && gathered->ranks() > 0) {
    const Profile& whole = *gathered;
    const bool is_a_part = is_confined || whole.ranks() < job->size();
    if (!is_a_part) of_whole_job = gathered;
    if (!is_a_part || occasion == Occasion::view)
      return write_views(views, whole, job_suffix, saved);
    return guarded([&] { return write_views(beside_others(views), whole, job_suffix, saved); });
  }
  if (profile().ranks() == 0) return status;
  return std::max(status, write_views(views, profile(), own_suffix, saved));
}

}  // namespace flopwatch::impl
