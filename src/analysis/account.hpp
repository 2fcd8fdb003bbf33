// Where a run's time went, and how well its ranks were used.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "profile/profile.hpp"

namespace flopwatch::impl {

struct AccountPart {
  std::string_view name;
  double seconds;  // of the main thread, as a mean over ranks
};

// The parts that were measured, and then "unknown" for the rest. They do not overlap, and add up to
// the run's seconds.
std::vector<AccountPart> account_of(const Profile& profile);

// The mean time in MPI's calls, apart from its start. It is no part of the account, since it holds
// waiting, transfer and I/O alike. May be unknown.
double mpi_seconds_of(const Profile& profile);

// POP's ratios. A rank's useful time is that outside MPI.
struct Efficiency {
  double parallel;       // the mean useful time over the run's, less the start of MPI
  double load_balance;   // the mean useful time over the greatest
  double communication;  // the first over the second
};

// Nothing unless the profile has the time in MPI of each of its job's ranks.
std::optional<Efficiency> efficiency_of(const Profile& profile);

}  // namespace flopwatch::impl
