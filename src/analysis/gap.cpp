#include "analysis/gap.hpp"

#include <algorithm>

#include "analysis/situation.hpp"
#include "profile/printable.hpp"

namespace flopwatch::impl {

std::optional<Gap> gap_in(const Profile& profile, bool may_lack_ranks) {
  if (profile.is_incomplete()) return Gap{"incomplete", "a log of which a part could not be read"};
  if (is_unfinished(profile)) return Gap{"unfinished", "a run that did not finish"};
  if (const int status = profile.run.exit_status.value_or(0); status != 0)
    return Gap{"failed", "a run that failed, with exit status " + std::to_string(status)};
  if (profile.run.is_cut_short)
    return Gap{"cut-short", "a run that " + printable(early_end_text(profile.run))};
  if (profile.ranks() < profile.run.job_size && !may_lack_ranks)
    return Gap{"missing-ranks", "a profile that lacks some of its job's ranks"};
  if (std::ranges::count(profile.misuses, failed_call_id, &Misuse::id) > 0)
    return Gap{"failed-calls", "a run in which calls of flopwatch failed"};
  return std::nullopt;
}

}  // namespace flopwatch::impl
