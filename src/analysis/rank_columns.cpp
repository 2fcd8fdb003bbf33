#include "analysis/rank_columns.hpp"

#include <algorithm>
#include <cmath>

namespace flopwatch::impl {

RankColumns::RankColumns(const Profile& profile, std::size_t most) : width_{profile.bin_width} {
  const std::vector<Bin>& bins = profile.total.bins;
  if (bins.size() < 2) return;
  for (;; width_ *= 2) {
    spans_.clear();
    for (const Bin& bin : bins) {
      if (spans_.empty() || spans_.back().first / width_ != bin.first_rank / width_)
        spans_.push_back({bin.first_rank, 0});
      spans_.back().last = bin.first_rank + (bin.ranks - 1);
    }
    if (spans_.size() <= most) return;
  }
}

std::size_t RankColumns::column_of(Rank rank) const {
  const auto found = std::partition_point(spans_.begin(), spans_.end(), [&](const Span& span) {
    return span.first / width_ < rank / width_;
  });
  const bool is_there =
      rank >= 0 && found != spans_.end() && found->first / width_ == rank / width_;
  return is_there ? static_cast<std::size_t>(found - spans_.begin()) : spans_.size();
}

std::vector<double> RankColumns::seconds(const Row& row, Measure measure) const {
  std::vector<double> columns(spans_.size(), unknown);
  const Spread time = row.cell()[metric::time];
  for (const Bin& bin : row.cell().bins) {
    const std::size_t column = column_of(bin.first_rank);
    if (column == columns.size()) continue;
    const std::int32_t width = row.profile().bin_width;
    const bool has_slowest = time.max_rank >= 0 && time.max_rank / width == bin.first_rank / width;
    const double ranks = std::max(bin.ranks, 1);
    double seconds = bin.sums[metric::time] / ranks;
    if (measure == Measure::outside_mpi) {
      // The slowest may only have waited, so this is the least that it can have worked.
      seconds -= bin.sums[metric::mpi_time] / ranks;
      if (has_slowest) seconds = std::fmax(seconds, time.max - row.cell()[metric::mpi_time].max);
    } else if (has_slowest) {
      seconds = std::fmax(seconds, time.max);
    }
    columns[column] = std::fmax(columns[column], seconds < 0 ? 0 : seconds);
  }
  return columns;
}

std::vector<double> RankColumns::means(const Row& row, MetricId id) const {
  std::vector<double> sums(spans_.size());
  std::vector<double> ranks(spans_.size());
  for (const Bin& bin : row.cell().bins) {
    const std::size_t column = column_of(bin.first_rank);
    if (column == sums.size()) continue;
    sums[column] += bin.sums[id];
    ranks[column] += bin.ranks;
  }
  for (std::size_t column = 0; column < sums.size(); ++column)
    sums[column] /= std::max(ranks[column], 1.0);
  return sums;
}

}  // namespace flopwatch::impl
