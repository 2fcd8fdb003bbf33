// How much a merged profile keeps of single ranks. Spreads are never given up, so the extremes and
// who had them stay exact.
#pragma once

#include <cstddef>
#include <cstdint>

#include "profile/profile.hpp"

namespace flopwatch::impl {

// The bins of all cells share it, in whichever part of the profile they are.
struct Budget {
  enum class Unit : std::uint8_t { bytes, cells };

  // A rank holds up to three times as much while it merges: its own, a message, and its contents.
  std::uint64_t limit = std::uint64_t{32} << 20;
  Unit unit = Unit::bytes;
  bool sums_large_tree = true;  // even within the limit

  // As -log_rank_budget gives it: so many bins, whatever their size.
  static constexpr Budget of_cells(std::uint64_t cells) { return {cells, Unit::cells, false}; }
  static constexpr Budget unlimited() { return of_cells(UINT64_MAX); }
};

// Past the budget, the tree is summed over ranks. If that is not enough, neighbouring ranks share
// the narrowest bins that fit. A part of a job never loses more than the whole would, so the order
// of merging does not matter.
void fit_to_budget(Profile& profile, const Budget& budget);

// Keeps the spread of what the rows' bins would no longer tell. It does nothing once ranks share
// bins.
void note_time_outside_mpi(Profile& profile);

}  // namespace flopwatch::impl
