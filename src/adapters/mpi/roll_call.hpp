// How the ranks that have flopwatch agree on whether all have it, in O(log ranks) steps.
#pragma once

#include <cstdint>

#include "ports/job.hpp"

namespace flopwatch::impl::mpi {

// A way to ask a rank's neighbours in the tree.
class Neighbours {
 public:
  virtual bool is_present(Rank rank) = 0;
  // Each is called once for each neighbour that is present.
  virtual void tell(Rank rank, bool are_all_present) = 0;
  virtual bool hear(Rank rank) = 0;
  // In their place, for one that is not. If it may only be late, it has to hear "no" from this
  // rank.
  virtual void give_up_on(Rank rank) = 0;

 protected:
  ~Neighbours() = default;
};

// The answers go up the tree, and rank 0's verdict comes down.
inline Attendance call_roll(Neighbours& neighbours, Rank rank, std::int32_t size) {
  const auto finds = [&](Rank other) {
    const bool is_present = neighbours.is_present(other);
    if (!is_present) neighbours.give_up_on(other);
    return is_present;
  };
  const Children children{rank, size};
  std::uint32_t present = 0;  // the bit of each child is its distance from this rank
  bool all = true;
  for (const Rank child : children) {
    const bool is_present = finds(child);
    if (is_present) present |= static_cast<std::uint32_t>(child - rank);
    all = is_present && neighbours.hear(child) && all;
  }

  const Rank parent = parent_in_tree(rank);
  const bool has_parent = rank != 0 && finds(parent);
  if (has_parent) neighbours.tell(parent, all);
  if (rank != 0) all = has_parent && neighbours.hear(parent);
  for (const Rank child : children) {
    if ((present & static_cast<std::uint32_t>(child - rank)) != 0) neighbours.tell(child, all);
  }
  return {all ? Attendance::all : Attendance::only_some, !has_parent};
}

}  // namespace flopwatch::impl::mpi
