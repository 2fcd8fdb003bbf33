#include "analysis/mpi_time.hpp"

#include <algorithm>
#include <optional>

namespace flopwatch::impl {

bool has_mpi_times(const Row& row) {
  const Profile& profile = row.profile();
  return profile.run.counts_mpi && profile.knows(metric::mpi_time) &&
         (profile.total.bins.size() > 1 ||
          (profile.bin_width > 1 && profile.knows(metric::time_outside_mpi)));
}

Spread time_outside_mpi(const Row& row) {
  const bool is_binned = row.profile().bin_width > 1;
  if (is_binned && row.profile().knows(metric::time_outside_mpi))
    return row[metric::time_outside_mpi];
  std::optional<Spread> all;
  for (const Bin& bin : row.cell().bins) {
    const double sum = std::max(seconds_outside_mpi(bin), 0.0);
    const Spread own{sum / bin.ranks, sum / bin.ranks, sum, bin.first_rank, bin.first_rank};
    all = all ? joined(*all, own) : own;
  }
  Spread time = all.value_or(Spread{});
  if (row.cell().ranks < row.profile().ranks()) time.min = 0;
  if (is_binned) time.max_rank = unknown_rank;
  return time;
}

}  // namespace flopwatch::impl
