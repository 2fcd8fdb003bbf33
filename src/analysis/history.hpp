// Many runs of one program in order of date, and where their figures changed.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "analysis/change_points.hpp"
#include "analysis/measure.hpp"
#include "analysis/series.hpp"
#include "analysis/setup.hpp"

namespace flopwatch::impl {

inline constexpr std::size_t most_runs_of_a_history = 10'000;

struct PastRun {
  std::string path;
  std::string date;    // printable; may be empty
  std::string labels;  // printable: "commit=4f2a, mesh=fine", of those that differ between runs
};

// One metric of one row.
struct Course : RowName {
  std::string metric;
  std::string unit;
  bool is_exact = false;
  std::vector<double> values;  // by run; unknown where it is not given
  // Their places are among the runs. Each starts and ends at a run that has a value.
  std::vector<Segment> segments;
};

// A step, or a drift from `run` to `last_run`.
struct Turn {
  double fraction() const { return Shift{before, after}.fraction(); }

  std::size_t course;
  std::size_t run;
  std::size_t last_run;
  double before;
  double after;
  std::size_t earliest = run;  // where a step may be
  std::size_t latest = run;
};

struct History {
  std::string program;
  std::vector<PastRun> runs;
  std::vector<Course> courses;  // the run's first
  std::vector<Turn> steps;      // by run
  std::vector<Turn> drifts;
  std::vector<Turn> surprises;  // of the latest run
  std::vector<SetupDifference> differences;
  std::vector<std::string> warnings;
};

struct HistoryChoices {
  std::vector<std::string> metrics{"time"};
  RowChoice rows{};
  double least_share = 0.02;  // of the run's time, which a row must reach for its noisy metrics
};

// Keeps only the chosen figures of each profile.
class HistoryBuilder {
 public:
  explicit HistoryBuilder(HistoryChoices choices) : choices_{std::move(choices)} {}

  // One that has a Gap is left out, with a warning.
  void add(const std::string& path, const Profile& profile);
  // Throws std::invalid_argument if there is no run, no such metric or no such row.
  History finish() &&;

 private:
  struct Reading {
    std::uint32_t row;
    std::uint32_t metric;
    double value;
  };
  struct Record {
    PastRun run;
    Setup setup;
    std::optional<std::int64_t> started;  // in seconds since 1970
    std::optional<std::int64_t> written;  // the same by the host's own calendar
    double process_seconds;
    bool is_disturbed;
    std::vector<Reading> readings{};
  };
  struct RowEntry {
    std::uint32_t number;
    bool is_large = false;
  };
  struct MetricEntry {
    bool exists = false;
    std::string unit;
    bool is_exact = true;
  };

  void add_row(const RowName& name, const Row& row, std::span<const Measure> measures);
  void sort_by_date(History& history);
  std::vector<Course> courses() const;

  HistoryChoices choices_;
  std::vector<Record> records_;
  std::map<RowName, RowEntry> rows_;
  std::vector<MetricEntry> metrics_{choices_.metrics.size()};
  std::vector<std::string> left_out_;
  std::set<std::string> counters_;
};

}  // namespace flopwatch::impl
