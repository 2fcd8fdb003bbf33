#include "reports/per_rank.hpp"

#include <algorithm>
#include <stdexcept>

namespace flopwatch::impl {

void require_every_rank(const Profile& profile) {
  if (profile.bin_width == 1) return;
  throw std::invalid_argument{
      "this format lists every rank, but the profile keeps only sums over " +
      std::to_string(profile.bin_width) +
      " ranks at a time; run again with a higher -log_rank_budget"};
}

const Values& values_on(Rank rank, const Cell& cell) {
  static const Values* const zeros = new Values;  // reports are drawn after static destructors
  const auto bin = std::partition_point(cell.bins.begin(), cell.bins.end(),
                                        [rank](const Bin& each) { return each.first_rank < rank; });
  return bin != cell.bins.end() && bin->first_rank == rank ? bin->sums : *zeros;
}

}  // namespace flopwatch::impl
