#pragma once

#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>

#include "profile/profile.hpp"

namespace flopwatch::impl {

// Makes a profile from a log. A metric is unknown unless the log is said to hold it.
class Builder {
 public:
  explicit Builder(std::string_view read_from);

  void holds(std::initializer_list<MetricId> ids);

  // Each finds the name or adds it.
  std::uint32_t stage_named(std::string_view name);
  std::uint32_t event_named(std::string_view name);
  // Old versions of PETSc let names repeat. These always add, as "name (2)" if need be.
  StageProfile& new_stage(std::string_view name);
  Cell& new_row(StageProfile& stage, std::string_view event);

  // For a log without each rank's figures: every cell that has spreads gets all the ranks, in one
  // bin. Call it once the spreads are set.
  void cover_ranks(std::int32_t ranks);

  // The event table of the one stage, from the main thread's tree. Call it before `cover_ranks`.
  void tabulate_tree();

  Profile profile;

 private:
  std::unordered_map<std::string, std::uint32_t> stages_;
  std::unordered_map<std::string, std::uint32_t> events_;
  std::map<std::pair<std::string, std::string>, std::size_t> repeats_;  // by stage and event
};

inline void set_spread(Cell& cell, MetricId id, const Spread& spread) { cell.set(id, spread); }

inline Spread spread_of_sum(double sum) {
  return {unknown, unknown, sum, unknown_rank, unknown_rank};
}

// A ratio of 0 stands for a least value of 0.
inline Spread spread_of_ratio(double max, double ratio, double sum) {
  return {ratio == 0 ? 0 : max / std::max(ratio, 1.0), max, sum, unknown_rank, unknown_rank};
}

// Splits "Using PETSc Release Version 3.25.0", without its first word, into producer and version.
void set_version(Run& run, std::string_view text);

}  // namespace flopwatch::impl
