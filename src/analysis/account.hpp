// Where a run's time went, and how well its ranks were used.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "analysis/sampled_sleep.hpp"
#include "profile/profile.hpp"

namespace flopwatch::impl {

struct AccountPart {
  std::string_view name;
  double seconds;  // of the main thread, as a mean over ranks
};

namespace part {
inline constexpr std::string_view start_up = "start_up";
inline constexpr std::string_view compute = "compute";
inline constexpr std::string_view mpi_wait = "mpi_wait";
inline constexpr std::string_view mpi_transfer = "mpi_transfer";
inline constexpr std::string_view mpi = "mpi";  // of which it is not known which of those it is
inline constexpr std::string_view io = "io";
inline constexpr std::string_view thread_wait = "thread_wait";
inline constexpr std::string_view beside_threads = "beside_threads";  // asleep while others worked
inline constexpr std::string_view no_core = "no_core";
inline constexpr std::string_view blocked = "blocked";
inline constexpr std::string_view shut_down = "shut_down";
inline constexpr std::string_view rest = "unknown";
}  // namespace part

// The parts that were measured, and then the rest. They do not overlap, and add up to the run's
// seconds.
std::vector<AccountPart> account_of(const Profile& profile);
// What was measured of the main thread in some stretch of time, in seconds. The last two may be
// unknown.
struct TimeUse {
  double whole;
  double on_core;
  double no_core;
  double of_other_threads;  // on a core
  double in_mpi;
  double in_mpi_io;  // a part of that and of the next
  double in_files;
  double waiting_for_threads;
};
// The parts from `compute` to `blocked`, with all of MPI's as one. Without samples, MPI is taken to
// spin, and files and threads to be waited for asleep.
std::vector<AccountPart> account_of(const TimeUse& use,
                                    const std::optional<SampledSleep>& seen = std::nullopt);
// Unknown if it was not measured.
double seconds_of(const std::vector<AccountPart>& account, std::string_view name);

// The mean time in MPI's calls, apart from its start, and with the wait in MPI_Finalize. May be
// unknown.
double mpi_seconds_of(const Profile& profile);

}  // namespace flopwatch::impl
