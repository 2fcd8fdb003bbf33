// How the threads of OpenMP's parallel regions spent their time.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "profile/fields.hpp"
#include "profile/rank_state.hpp"

namespace flopwatch::impl {

// Summed over calls and ranks. A thread works unless it is in a barrier, or has yet to start.
struct ParallelRegion {
  std::string name;      // empty for all regions that are not listed
  std::string function;  // its body, or else the one that it is in; empty if unknown
  std::int32_t ranks = 1;
  std::int32_t threads = 1;  // of the largest team
  double calls = 0;
  double seconds = 0;
  double longest_work = 0;  // of any thread in each call
  double mean_work = 0;     // over the threads of each call
  std::vector<double> work_by_thread;
  bool has_tasks = false;  // threads run those inside barriers, so all of its time counts as work
  bool calls_mpi = false;  // on the main thread, for which that counts as work

  // Adds what the same ranks did in another region.
  void add(const ParallelRegion& other);

  static void fields(auto& self, auto&& field) {
    field("name", self.name);
    field("function", self.function);
    field("ranks", self.ranks, Form{.least = 1});
    field("threads", self.threads, Form{.least = 1});
    field("calls", self.calls);
    field("seconds", self.seconds);
    field("longest_work", self.longest_work);
    field("mean_work", self.mean_work);
    field("work_by_thread", self.work_by_thread);
    field("has_tasks", self.has_tasks);
    field("calls_mpi", self.calls_mpi);
  }
  bool operator==(const ParallelRegion&) const = default;
};

inline constexpr std::size_t max_listed_regions = 200;

void join_part(std::vector<ParallelRegion>& into, std::vector<ParallelRegion>& from);
// Their figures are of all ranks, so none is left.
void keep_rank_of_part(std::vector<ParallelRegion>& part, Rank rank);

}  // namespace flopwatch::impl
