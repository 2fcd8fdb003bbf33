#include "analysis/account.hpp"

#include <algorithm>

#include "analysis/mpi_time.hpp"
#include "analysis/situation.hpp"

namespace flopwatch::impl {
namespace {

// MPI_Init is an event only if the log started before it.
std::optional<Row> start_of_mpi(const Profile& profile) {
  for (const Row& stage : Row{profile}.stages()) {
    for (const Row& event : stage.events()) {
      if (starts_mpi(event.event_name()) && is_known(event.mean(metric::time))) return event;
    }
  }
  return std::nullopt;
}

// The ranks enter MPI_Init at different times, and leave it together. Both terms are lower bounds:
// the first is exact if they also finish together, and the second if they entered together.
double seconds_after(const Row& start, const Row& run) {
  return std::max(run.mean(metric::time) - start.mean(metric::time),
                  run.seconds() - start.seconds());
}

}  // namespace

std::vector<AccountPart> account_of(const Profile& profile) {
  std::vector<AccountPart> parts;
  double rest = Row{profile}.seconds();
  const auto add = [&](std::string_view name, double seconds) {
    parts.push_back({name, std::min(seconds, rest)});
    rest -= parts.back().seconds;
  };
  if (const auto start = start_of_mpi(profile)) add("start_up", start->mean(metric::time));
  add("unknown", rest);
  return parts;
}

double mpi_seconds_of(const Profile& profile) {
  if (!profile.run.counts_mpi) return unknown;
  const auto start = start_of_mpi(profile);
  return std::max(Row{profile}.mean(metric::mpi_time) - (start ? start->mean(metric::time) : 0),
                  0.0);
}

std::optional<Efficiency> efficiency_of(const Profile& profile) {
  const Row run{profile};
  const bool has_times =
      profile.ranks() > 1 ? has_mpi_times(run) : is_known(mpi_seconds_of(profile));
  if (!has_times || profile.ranks() < profile.run.job_size ||
      has_snapshots_of_different_ages(profile))
    return std::nullopt;
  const Spread useful = time_outside_mpi(run);
  const auto start = start_of_mpi(profile);
  const double seconds = std::max(start ? seconds_after(*start, run) : run.seconds(), useful.max);
  if (!(useful.max > 0 && seconds > 0)) return std::nullopt;
  const double mean = useful.sum / profile.ranks();
  return Efficiency{mean / seconds, mean / useful.max, useful.max / seconds};
}

}  // namespace flopwatch::impl
