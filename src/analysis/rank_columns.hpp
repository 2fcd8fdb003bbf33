#pragma once

#include <cstdint>
#include <vector>

#include "analysis/row.hpp"

namespace flopwatch::impl {

// A profile's ranks, in few enough columns to draw. A column stands for its slowest rank, since a
// mean would hide a straggler.
class RankColumns {
 public:
  struct Span {
    Rank first;
    Rank last;
  };
  enum class Measure : std::uint8_t { time, outside_mpi };

  // There are none unless the profile can tell some ranks apart.
  RankColumns(const Profile& profile, std::size_t most);

  const std::vector<Span>& spans() const { return spans_; }
  // Unknown where no rank ran the row. Of ranks that the profile has binned, only the mean is
  // known, but for the row's slowest.
  std::vector<double> seconds(const Row& row, Measure measure) const;
  // Over the ranks of each column that ran the row.
  std::vector<double> means(const Row& row, MetricId id) const;

 private:
  // Past the end if there is none.
  std::size_t column_of(Rank rank) const;

  std::int64_t width_;
  std::vector<Span> spans_;
};

}  // namespace flopwatch::impl
