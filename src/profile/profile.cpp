#include "profile/profile.hpp"

#include <algorithm>
#include <stdexcept>

namespace flopwatch::impl {

bool Profile::is_incomplete() const {
  return !run.read_from.empty() &&
         std::any_of(metadata.begin(), metadata.end(),
                     [](const Metadata& entry) { return entry.key == incomplete_key; });
}

bool has_added_barriers(const Profile& profile) {
  if (!profile.run.synchronised || !profile.run.read_from.empty()) return profile.run.synchronised;
  bool has_waited = false;
  for_each_cell(profile.stages,
                [&](const Cell& cell) { has_waited |= cell[metric::sync_time].max > 0; });
  return has_waited;
}

void require_every_rank(const Profile& profile) {
  if (profile.bin_width == 1 && profile.knows_ranks()) return;
  const std::string need = "this needs each rank's own figures, but ";
  if (!profile.run.read_from.empty())
    throw std::invalid_argument{need + "a " + profile.run.read_from +
                                " does not have them; a saved profile or a CSV does"};
  throw std::invalid_argument{need + "the profile keeps only sums over " +
                              std::to_string(profile.bin_width) +
                              " ranks at a time; run again with a higher -log_rank_budget"};
}

}  // namespace flopwatch::impl
