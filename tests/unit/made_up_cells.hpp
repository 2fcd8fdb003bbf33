// Profiles that are put together cell by cell, with no recorder.
#pragma once

#include <string>
#include <utility>

#include "profile/merge.hpp"

namespace flopwatch::impl {

// 10,000 seconds in Main Stage, with one call of "Work".
inline Profile with_one_row(Rank rank, Values of_work = {}) {
  Profile own;
  own.metrics = standard_metrics();
  own.total = Cell::of_rank(rank, {{metric::count, 1}, {metric::time, 10'000}});
  own.events = {{"Work", ""}};
  of_work.set(metric::count, 1);
  own.stages.push_back({"Main Stage", true, own.total, {}, {}});
  own.stages[0].events[0] = Cell::of_rank(rank, std::move(of_work));
  return own;
}

// Main Stage, and below it events of their own that each take rank + 1 seconds.
inline void add_tree(Profile& own, std::size_t nodes) {
  const Rank rank = own.total.first_rank();
  own.tree.push_back({no_parent, NodeKind::stage, 0, own.total});
  while (own.tree.size() < nodes) {
    const auto event = static_cast<std::uint32_t>(own.events.size());
    own.events.push_back({"Node" + std::to_string(own.tree.size()), ""});
    own.tree.push_back({0, NodeKind::event, event,
                        Cell::of_rank(rank, {{metric::count, 1}, {metric::time, rank + 1.0}})});
  }
}

inline Profile job_with_tree(Rank ranks, std::size_t nodes, const Budget& budget = {}) {
  Profile job;
  for (Rank rank = 0; rank < ranks; ++rank) {
    Profile own = with_one_row(rank);
    add_tree(own, nodes);
    job = merge(std::move(job), std::move(own), budget);
  }
  job.run.job_size = ranks;
  return job;
}

}  // namespace flopwatch::impl
