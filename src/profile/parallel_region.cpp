#include "profile/parallel_region.hpp"

#include <algorithm>

#include "profile/costliest.hpp"

namespace flopwatch::impl {

void ParallelRegion::add(const ParallelRegion& other) {
  ranks = std::max(ranks, other.ranks);
  threads = std::max(threads, other.threads);
  calls += other.calls;
  seconds += other.seconds;
  longest_work += other.longest_work;
  mean_work += other.mean_work;
  add_by_place(work_by_thread, other.work_by_thread);
  has_tasks = has_tasks || other.has_tasks;
  calls_mpi = calls_mpi || other.calls_mpi;
}

void join_part(std::vector<ParallelRegion>& into, std::vector<ParallelRegion>& from) {
  join_costliest(into, from, max_listed_regions);
}

void keep_rank_of_part(std::vector<ParallelRegion>& part, Rank /*rank*/) { part.clear(); }

}  // namespace flopwatch::impl
