#include "analysis/own_times.hpp"

#include <cmath>
#include <cstdint>

#include "analysis/call_paths.hpp"

namespace flopwatch::impl {

OwnTimes::OwnTimes(const Profile& profile) {
  for (const CallPath& path : call_paths_of({&profile, 1}, SIZE_MAX)) {
    if (path.kind == NodeKind::stage && profile.knows_stages())
      seconds_[{path.name, {}}] += path.self_seconds.front();
    // Other threads' times are sums, and are in no stage.
    if (path.kind != NodeKind::event || (profile.knows_stages() && path.stage.empty())) continue;
    const std::string_view stage =
        profile.knows_stages() ? path.stage : profile.stages.front().name;
    seconds_[{stage, path.name}] += path.self_seconds.front();
    are_known_ = true;
  }
}

double OwnTimes::of(const Row& event) const {
  const auto found = seconds_.find({event.stage_name(), event.event_name()});
  // A snapshot reads the tree after the rows, and an open event goes on meanwhile.
  return found != seconds_.end() && is_known(event.seconds())
             ? std::fmin(found->second, event.seconds())
             : event.mean(metric::time);
}

}  // namespace flopwatch::impl
