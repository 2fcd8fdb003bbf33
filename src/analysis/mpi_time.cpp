#include "analysis/mpi_time.hpp"

#include <algorithm>
#include <optional>

namespace flopwatch::impl {
namespace {

std::optional<Row> start_of_mpi(const Row& row) {
  for (const Row& stage : row.stage_name().empty() ? row.stages() : std::vector{row}) {
    for (const Row& event : stage.events()) {
      if (starts_mpi(event.event_name()) && is_known(event.mean(metric::time))) return event;
    }
  }
  return std::nullopt;
}

}  // namespace

double seconds_starting_mpi(const Row& row) {
  const auto start = start_of_mpi(row);
  return start ? start->mean(metric::time) : 0;
}

// The ranks enter MPI_Init at different times, and leave it together. Both terms are lower bounds:
// the first is exact if they also finish together, and the second if they entered together.
double seconds_after_start_of_mpi(const Row& row) {
  const double longest = known_or(row[metric::time].max, row.seconds());
  const auto start = start_of_mpi(row);
  if (!start) return longest;
  return std::max(row.mean(metric::time) - start->mean(metric::time), longest - start->seconds());
}

double seconds_in_calls_of_mpi(const Row& row) {
  if (!row.profile().run.counts_mpi) return unknown;
  return std::max(row.mean(metric::mpi_time) - seconds_starting_mpi(row), 0.0);
}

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
