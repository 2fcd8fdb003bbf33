#include "runtime/job/delivery.hpp"

#include <algorithm>
#include <mutex>
#include <optional>

#include "runtime/boundary.hpp"

namespace flopwatch::impl {
namespace {

constinit std::mutex one_meeting_at_a_time;

}  // namespace

Status Delivery::deliver(const Views& views, Occasion occasion) const {
  std::optional<Profile> merged;
  Status status = FLOPWATCH_OK;
  if (job != nullptr) {
    const std::lock_guard lock{one_meeting_at_a_time};
    const bool every_rank = std::any_of(views.begin(), views.end(), [](const View& view) {
      return view.format->needs == Format::every_rank;
    });
    status = guarded([&] {
      merged = meet(*job, occasion, profile, !views.empty() && !per_rank,
                    every_rank ? UINT64_MAX : rank_budget);
    });
  }
  if (merged && job->rank() != 0) return status;
  if (merged && merged->ranks() > 0) return write_views(views, *merged, job_suffix);
  if (profile.ranks() == 0) return status;
  return std::max(status, write_views(views, profile, own_suffix));
}

}  // namespace flopwatch::impl
