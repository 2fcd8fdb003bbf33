// What changed between two sets of runs.
#pragma once

#include <array>
#include <cmath>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/functions.hpp"
#include "analysis/gate.hpp"
#include "analysis/measure.hpp"
#include "analysis/setup.hpp"

namespace flopwatch::impl {

// Figures are the medians of each side's runs, or 0 where those lack the row.
struct Change : RowName {
  const Shift& operator[](Figure figure) const { return figures[static_cast<std::size_t>(figure)]; }
  Shift time_per_call() const;

  Presence presence = Presence::both;
  std::array<Shift, figure_names.size()> figures{};
  Shift calls{};                     // of the rank with most
  Shift own_time{unknown, unknown};  // without the events inside, as a mean over ranks
  Sides times{};
  Interval growth{};  // of the time
};

// Of a sampled function's own time: the means of both sides.
struct FunctionChange {
  std::string name;
  std::string library;
  std::string caller;  // of one in the language's libraries
  Shift seconds;
  double error;  // of the difference, from sampling or from the spread of the runs

  bool is_beyond_error() const { return std::abs(seconds.difference()) > error; }
};

// Of a part of the account: the means of both sides, which add up.
struct PartChange {
  std::string_view name;
  Shift seconds;
};

struct MetricChange {
  std::string name;
  std::string unit;
  bool is_exact;
  Shift medians;
};

struct Comparison {
  // Whether the whole run's time has changed, beyond the noise if that is known.
  bool has_changed() const;

  std::size_t runs_before = 0;
  std::size_t runs_after = 0;
  std::vector<Change> changes;            // the run's, and then by falling change of time
  std::vector<FunctionChange> functions;  // by falling change
  std::vector<PartChange> account;        // likewise
  std::vector<MetricChange> metrics;      // the run's other figures that changed
  std::vector<SetupDifference> differences;
  std::vector<std::string> warnings;
  Shift seconds_per_step{unknown, unknown};
  bool steps_are_inferred = false;
  bool is_of_one_step = false;  // and so are all its figures
  std::optional<Gate> gate;
  GateResult result;
};

// The first `runs_before` profiles are the old ones. Throws what line_up and judge throw.
Comparison compare(std::span<const Profile> profiles, std::size_t runs_before,
                   const std::optional<Gate>& gate = std::nullopt);

}  // namespace flopwatch::impl
