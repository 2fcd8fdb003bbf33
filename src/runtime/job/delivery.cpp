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

}  // namespace

Status Delivery::deliver(const Views& views, Occasion occasion) {
  std::optional<Profile> merged;
  Status status = FLOPWATCH_OK;
  if (job != nullptr) {
    const std::lock_guard lock{one_meeting_at_a_time};
    const bool every_rank = std::any_of(views.begin(), views.end(), [](const View& view) {
      return view.format->needs == Format::every_rank;
    });
    status = guarded([&] {
      merged = meet(*job, occasion, profile(), !views.empty() && !per_rank,
                    every_rank ? UINT64_MAX : rank_budget);
    });
  }
  if (merged && job->rank() != 0) return status;
  if (merged && merged->ranks() > 0) {
    const bool is_a_part = is_confined || merged->ranks() < job->size();
    if (!is_a_part || occasion == Occasion::view)
      return write_views(views, *merged, job_suffix, saved);
    return guarded([&] { return write_views(beside_others(views), *merged, job_suffix, saved); });
  }
  if (profile().ranks() == 0) return status;
  return std::max(status, write_views(views, profile(), own_suffix, saved));
}

}  // namespace flopwatch::impl
