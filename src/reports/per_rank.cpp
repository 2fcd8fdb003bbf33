#include "reports/per_rank.hpp"

#include <algorithm>

namespace flopwatch::impl {

const Values& values_on(Rank rank, const Cell& cell) {
  static const Values* const zeros = new Values;  // reports are drawn after static destructors
  const auto bin = std::partition_point(cell.bins.begin(), cell.bins.end(),
                                        [rank](const Bin& each) { return each.first_rank < rank; });
  return bin != cell.bins.end() && bin->first_rank == rank ? bin->sums : *zeros;
}

}  // namespace flopwatch::impl
