// How runs speed up with more cores, and what stops them.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/efficiency.hpp"
#include "analysis/functions.hpp"
#include "analysis/series.hpp"
#include "analysis/setup.hpp"

namespace flopwatch::impl {

enum class ScalingKind { strong, weak };
enum class ScalingAxis : std::uint8_t { cores, ranks, threads };
inline constexpr std::array<std::string_view, 3> scaling_axis_names{"cores", "ranks", "threads"};

struct ScalingChoices {
  ScalingKind kind = ScalingKind::strong;
  ScalingAxis axis = ScalingAxis::cores;
  bool allows_unlike_runs = false;
};

// The runs with these ranks and threads.
struct ScalingPoint {
  double size;  // on the axis
  std::int32_t ranks;
  std::int32_t threads;
  std::string label{};  // "8", or where both vary, "8 (2x4)"
  std::string words{};  // "8 cores (2x4)"
};

// One row at each point. Speed-up and efficiency are against the first that ran it.
struct Curve : RowName {
  std::vector<double> seconds{};
  std::vector<double> calls{};
  std::vector<double> speedup{};
  std::vector<double> efficiency{};
  double share = 0;  // of the run, where that is greatest
  // The point from which efficiency stays below 70% of the best before.
  std::optional<std::size_t> stops_at{};
  std::size_t base = 0;    // that first point; for communication, the first with several ranks
  bool is_blamed = false;  // in the verdict
};

// For how long a sampled function holds the run up, at each point.
struct FunctionCurve {
  std::string name;
  std::string library;
  std::vector<Estimate> times;
  double loss = 0;    // at the last point, against perfect scaling from the first
  double serial = 0;  // the part of its time that stays, by Amdahl's law; 0 for MPI's and waiting
  std::string caller{};         // of one in the language's libraries
  bool is_on_all_ranks = true;  // at the last point, about equally
  bool is_on_one_thread = true;
  bool only_waits = false;  // it is MPI's, or OpenMP's runtime
};

struct Scaling {
  // By how much perfect scaling divides the time between two points.
  double ideal_gain(std::size_t from, std::size_t to) const {
    return kind == ScalingKind::weak ? 1 : points[to].size / points[from].size;
  }
  // "rank", "thread" or "core".
  std::string noun() const;

  ScalingKind kind = ScalingKind::strong;
  ScalingAxis axis = ScalingAxis::ranks;  // cores only where ranks and threads both vary
  std::vector<ScalingPoint> points;       // by rising size
  std::vector<Curve> curves;              // the run's, and then each stage before its events
  std::vector<std::string> verdict;       // printable sentences
  std::vector<std::string> warnings;
  std::vector<SetupDifference> differences;
  std::string program;                   // as the first run names it
  std::vector<FunctionCurve> functions;  // by falling loss
  std::vector<Efficiency> efficiencies;  // by point; empty unless all runs have them
  std::vector<double> seconds_per_step;  // likewise
  std::vector<double> start_up_seconds;  // likewise, with the shut-down
  bool steps_are_inferred = false;
};

// Runs at one point count as their median. Throws std::invalid_argument unless there are two sizes,
// or if the runs are unlike.
Scaling scaling_of(std::vector<Profile> profiles, const ScalingChoices& choices);

// The point before that one with the best efficiency.
std::size_t best_point_before(const Curve& curve, std::size_t point);

// Puts the curves into words, and marks those that it blames.
void add_verdict(Scaling& scaling);

}  // namespace flopwatch::impl
