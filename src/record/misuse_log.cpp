#include "record/misuse_log.hpp"

#include "system/host_guard.hpp"

namespace flopwatch::impl {

Status MisuseLog::report(Status status, std::string what) {
  if (is_ignoring_) return FLOPWATCH_OK;
  const HostGuard guard;
  std::unique_lock lock{mutex_};
  if (misuses_.size() >= max_kinds && !positions_.contains(what)) what = "misuse of other kinds";
  if (const auto known = positions_.find(what); known != positions_.end()) {
    ++misuses_[known->second].times;
    return status;
  }
  const std::size_t earlier = misuses_.size();
  misuses_.push_back({what, 1, 1});
  positions_.emplace(what, earlier);
  lock.unlock();

  if (earlier < max_warnings) warn_(what);
  if (earlier == max_warnings) warn_("further misuse is only counted, and listed in the report");
  return status;
}

Status MisuseLog::report_bad_handle(const char* call, const Names& names, std::int32_t id) {
  const HostGuard guard;
  // Wild ids are lumped together, so that a loop over them makes one warning.
  const std::string handle = id == no_id ? "the invalid handle -1" : "an unregistered handle";
  return report(FLOPWATCH_BAD_HANDLE, std::string{call} + " was given " + handle + " as its " +
                                          names.kind() + "; the call was ignored");
}

std::vector<Misuse> MisuseLog::snapshot(Rank rank) const {
  const std::lock_guard lock{mutex_};
  std::vector<Misuse> misuses = misuses_;
  for (Misuse& misuse : misuses) misuse.first_rank = rank;
  return misuses;
}

}  // namespace flopwatch::impl
