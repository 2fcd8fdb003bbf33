// Who waited in MPI, where, and for whom. It points into the profile.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/functions.hpp"
#include "analysis/mpi_time.hpp"

namespace flopwatch::impl {

// Whether the profile tells waiting from transfer on all its ranks.
inline bool tells_waiting(const Profile& profile) {
  return is_known(Row{profile}[metric::mpi_wait_time].sum);
}

// The mean. Unknown also if none of the row's time in MPI could be told.
inline double waiting_in(const Row& row) {
  const double waiting = row.mean(metric::mpi_wait_time);
  const bool is_told = waiting + row.mean(metric::mpi_transfer_time) > 0;
  return is_told || row.mean(metric::mpi_time) == 0 ? waiting : unknown;
}

// The mean time in MPI that is neither waiting nor transfer, nor its start or its files.
inline double untold_seconds(const Row& row) {
  return seconds_in_calls_of_mpi(row) - known_or(row.mean(metric::mpi_io_time), 0) -
         row.mean(metric::mpi_wait_time) - row.mean(metric::mpi_transfer_time);
}

// Whether ranks are known to have been late for most of the waiting. A sample can miss a rare
// delay.
inline bool explains_waiting(const Row& row) {
  return row[metric::late_time].sum >= row[metric::mpi_wait_time].max / 2;
}

// What an instantaneous network would save: the longest transfer of any rank, as far as the others
// are in MPI too. Some of their waiting may be for that.
inline double network_seconds(const Row& row) {
  return std::min(row[metric::mpi_transfer_time].max,
                  row.mean(metric::mpi_transfer_time) + row.mean(metric::mpi_wait_time));
}

// Whether most of a row's waiting is for senders who need nothing back, as in a pipeline. If a
// collective follows each message at once, it is part of that, as in mpi4py's reductions of
// objects.
inline bool waits_one_way(const Row& row) {
  const double share = row[metric::late_sender_time].sum / row[metric::mpi_wait_time].sum;
  const double sends = row[metric::sends].max;
  return share > 0.5 && !(share > 0.95 && sends > 0 && row.mean(metric::reductions) >= 0.9 * sends);
}

// The calls of one MPI function from one line. Times are means over the ranks that were sampled.
struct CallSite {
  std::string_view function;
  std::string_view event;         // the innermost around it; may be empty
  const Scope* caller = nullptr;  // null for the calls in which no sample fell
  SourceLine line;
  double seconds = 0;
  double waiting = 0;  // unknown if it could not be told
  double error = 0;    // of that, for 95% confidence
};
// By falling time.
std::vector<CallSite> call_sites_of(const Profile& profile);

// What ranks ran while others waited for them. The C library and unnamed code count for their
// callers. The seconds are summed over ranks.
struct LateCode {
  const Scope* scope;
  std::string_view event;  // the innermost around it; may be empty
  double seconds;
};
// By falling time, in one stage or, with no name, in all.
std::vector<LateCode> late_code_of(const Profile& profile, std::string_view stage = {});

struct LateRank {
  Rank rank;
  double seconds;  // for which others waited for it
  double calls;    // to which it came last; may be unknown
  double waited;   // itself; may be unknown
};
// First comes the one whose lateness its own waiting explains least. Where ranks share bins, only
// the latest is known.
std::vector<LateRank> late_ranks_of(const Row& row);
// Those of them that matter, without the ones that were only held up. None unless they explain the
// waiting.
std::vector<LateRank> culprits_of(const Row& row);

// Sentences such as "Others waited 1.2 s for rank 3 (last 100 times). Meanwhile, outside MPI, it
// ran 'relax' (95%)." Empty if nobody waited.
std::string lateness_text(const Row& stage);
// The function that late ranks ran most; empty if none is known.
std::string_view latest_function(const Row& stage);

// "ranks 0-2,4-6, in 'do_md'", by code that the others do not run.
std::string role_text(const Profile& profile, const Role& role);

// The share of the matrix's bytes that stays on a host. Unknown unless it has single ranks, and
// their hosts are known.
double share_within_hosts(const Profile& profile);

}  // namespace flopwatch::impl
