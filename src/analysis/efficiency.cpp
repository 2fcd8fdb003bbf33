#include "analysis/efficiency.hpp"

#include <algorithm>

#include "analysis/mpi_time.hpp"
#include "analysis/situation.hpp"
#include "analysis/waiting.hpp"

namespace flopwatch::impl {
namespace {

// Outside regions, one of a rank's threads works. A stage's regions are taken to be like the run's.
void add_threads(Efficiency& efficiency, const Row& row, double useful) {
  ParallelRegion all;
  for (const ParallelRegion& region : row.profile().regions) all.add(region);
  if (all.threads < 2 || !(all.seconds > 0 && all.mean_work > 0)) return;
  const double in_regions = std::min(row.mean(metric::parallel_time), useful);
  const double serial = (useful - in_regions) / all.threads;
  const auto with = [&](double in_all_regions) {
    return serial + in_regions * std::min(in_all_regions / all.seconds, 1.0);
  };
  efficiency.threads = with(all.mean_work) / useful;
  efficiency.thread_serial = with(all.seconds) / useful;
  efficiency.thread_scheduling = with(all.longest_work) / with(all.seconds);
  efficiency.thread_balance = with(all.mean_work) / with(all.longest_work);
  efficiency.hybrid = efficiency.parallel * efficiency.threads;
}

}  // namespace

std::optional<Efficiency> efficiency_of(const Row& row) {
  const Profile& profile = row.profile();
  const bool has_times =
      profile.ranks() > 1 ? has_mpi_times(row) : is_known(seconds_in_calls_of_mpi(row));
  if (!has_times || profile.ranks() < profile.run.job_size ||
      has_snapshots_of_different_ages(profile))
    return std::nullopt;
  const Spread useful = time_outside_mpi(row);
  const double seconds = std::max(seconds_after_start_of_mpi(row), useful.max);
  if (!(useful.max > 0 && seconds > 0)) return std::nullopt;
  const double mean = useful.sum / profile.ranks();
  Efficiency efficiency{mean / seconds, mean / useful.max, useful.max / seconds};

  const double transfer = profile.ranks() > 1 ? network_seconds(row) : seconds;
  if (profile.ranks() == 1 || untold_seconds(row) < 0.1 * seconds) {
    const double ideal = std::max(seconds - transfer, useful.max);
    efficiency.serialisation = useful.max / ideal;
    efficiency.transfer = ideal / seconds;
  }
  add_threads(efficiency, row, mean);
  return efficiency;
}

}  // namespace flopwatch::impl
