// How runs speed up with more ranks, and what stops them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/efficiency.hpp"
#include "analysis/functions.hpp"
#include "analysis/series.hpp"

namespace flopwatch::impl {

enum class ScalingKind { strong, weak };

// One row at each number of ranks. Speed-up and efficiency are against the fewest that ran it.
struct Curve {
  Series::Kind kind;
  std::string stage;
  std::string event;
  std::vector<double> seconds;
  std::vector<double> calls;
  std::vector<double> speedup;
  std::vector<double> efficiency;
  double share = 0;  // of the run, where that is greatest
  // The point from which efficiency stays below 70% of the best before.
  std::optional<std::size_t> stops_at;
  std::size_t base = 0;    // the point of those fewest
  bool is_blamed = false;  // in the verdict
};

// A sampled function's own time at each number of ranks.
struct FunctionCurve {
  std::string name;
  std::string library;
  std::vector<Estimate> times;
  double loss = 0;  // on the most ranks, against perfect scaling from the fewest
};

struct Scaling {
  ScalingKind kind;
  std::vector<std::int32_t> ranks;   // rising
  std::vector<Curve> curves;         // the run's, and then each stage before its events
  std::vector<std::string> verdict;  // printable sentences
  std::vector<std::string> warnings;
  std::string program{};                   // as the first run names it
  std::vector<FunctionCurve> functions{};  // by falling loss
  std::vector<Efficiency> efficiencies{};  // by number of ranks; empty unless all runs have them
  std::vector<double> seconds_per_step{};  // likewise
  bool steps_are_inferred = false;
};

// Runs with equal ranks count as their median. Throws std::invalid_argument unless there are two
// numbers of ranks.
Scaling scaling_of(std::vector<Profile> profiles, ScalingKind kind);

}  // namespace flopwatch::impl
