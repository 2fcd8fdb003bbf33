// Snapshots that stand in for a report, so that a run that ends early does not lose it. They go
// into a folder that is named after the report, where `flopwatch view` looks for them.
#pragma once

#include <optional>

#include "features/live/file.hpp"
#include "features/live/plan.hpp"

namespace flopwatch::impl::backup {

// Nothing if the log is to write no report.
std::optional<LivePlan> plan_for(const std::shared_ptr<const Session>& session,
                                 const Membership& member, const LivePlan* earlier = nullptr);

// Whether the reports that a rank has written by itself leave out something that a snapshot has:
// that the run went wrong, or the means to merge the ranks.
bool is_needed_beside(const Views& views, const Profile& reported, bool is_to_be_merged);

// The rest is for the helper thread, when the process is about to end.

// Writes the reports, if this rank alone is their subject. Returns whether they say it all.
bool report_in_place_of_exit(const LivePlan& plan, const Profile& snapshot, const RankState& state);

// The first rank to call it tells the user. Launchers kill all ranks as soon as one has gone, so
// it then gives the others a moment to write their snapshots.
void tell_of_early_end(const LivePlan& plan, const LiveFile& written);
// Only the ranks of a small job ask, since it costs the file server a look-up.
bool has_another_rank_ended(const LivePlan& plan);

}  // namespace flopwatch::impl::backup
