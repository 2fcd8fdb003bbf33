// A figure of a row, under the name that --metric gives it.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/row.hpp"

namespace flopwatch::impl {

// Those that every kind of log has in some form.
enum class Figure : std::uint8_t { time, count, flops, messages, bytes, reductions };
inline constexpr std::array<std::string_view, 6> figure_names{"time",     "count", "flops",
                                                              "messages", "bytes", "reductions"};

// One of those, or else a saved metric or a counter. Times are means over ranks, peaks of memory
// are the greatest, and the rest are sums.
class Measure {
 public:
  // It points into the profiles, and reads only their rows.
  Measure(std::string_view name, std::span<const Profile> profiles);

  const std::string& name() const { return name_; }
  const std::string& unit() const { return unit_; }
  // Whether it is a figure, or some profile lists it.
  bool exists() const { return exists_; }
  // Whether it repeats from run to run, if the program does.
  bool is_exact() const;
  // Whether events lack it, though their cells say 0.
  bool is_of_the_run_alone() const;
  // The fraction by which it can grow only because some logs print it with few digits.
  double rounding() const;

  // It may be unknown.
  double of(const Row& row) const;

 private:
  double of_figure(const Row& row) const;

  std::string name_;
  std::string unit_;
  std::span<const Profile> profiles_;
  bool is_counter_;  // a saved profile that does not list it has none of it
  std::optional<Figure> figure_;
  std::vector<std::optional<MetricId>> ids_;               // by profile
  std::vector<std::map<std::string_view, double>> polls_;  // likewise, for mpi_calls
  bool exists_ = false;
  bool has_sums_ = true;
};

// "1.5 s", "320 MB", or with all its digits.
std::string words_for(double value, std::string_view unit, bool is_exact);

// Whether that metric of that event counts polls, whose number depends on timing.
inline bool counts_polls(std::string_view metric, std::string_view event) {
  return (metric == "count" || metric == "mpi_calls") && is_repeated_until_done(event);
}

std::set<std::string> counters_of(std::span<const Profile> profiles);
// The exact figures, the calls of MPI, and the program's own counters that are no times.
std::vector<std::string> exact_metrics_of(std::span<const Profile> profiles);
// Throws std::invalid_argument, with the names that there are.
[[noreturn]] void refuse_metric(std::string_view name, const std::set<std::string>& counters);

}  // namespace flopwatch::impl
