// What changed between two sets of runs, and whether that is too much.
#pragma once

#include <array>
#include <cmath>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/functions.hpp"
#include "analysis/series.hpp"

namespace flopwatch::impl {

enum class Figure : std::uint8_t { time, count, flops, messages, bytes, reductions };
inline constexpr std::array<std::string_view, 6> figure_names{"time",     "count", "flops",
                                                              "messages", "bytes", "reductions"};

// A figure on both sides: the median of their runs, or 0 where they lack the row.
struct Shift {
  double before = 0;
  double after = 0;

  double difference() const { return after - before; }
  double fraction() const { return after == before ? 0 : after / before - 1; }
};

struct Change {
  enum class Presence { both, added, vanished };

  Series::Kind kind;
  std::string stage;
  std::string event;
  Presence presence;
  std::array<Shift, figure_names.size()> figures;
  Shift calls;  // of the rank with most
  double least_time_after;
  std::vector<Figure> failures;  // the figures in which it fails the gate
  double time_error = 0;         // of the difference, where a side has only estimates

  const Shift& operator[](Figure figure) const { return figures[static_cast<std::size_t>(figure)]; }
  Shift time_per_call() const;
};

// Of a sampled function's own time: the means of both sides.
struct FunctionChange {
  std::string name;
  std::string library;
  Shift seconds;
  double error;  // of the difference, from sampling alone

  bool is_beyond_error() const { return std::abs(seconds.difference()) > error; }
};

struct Gate {
  double tolerance = 0;  // a fraction
  std::vector<Figure> figures{Figure::time};
  double least_share = 0.02;  // of the run, below which a row's time does not matter
};

// Why a gate can neither pass nor fail. docs/command.md lists the ids, and the message ends in one.
struct GateRefusal : std::invalid_argument {
  GateRefusal(const char* its_id, const std::string& input)
      : invalid_argument{"cannot gate on " + input + " [" + its_id + ']'}, id{its_id} {}

  std::string_view id;
};

struct Comparison {
  std::size_t runs_before = 0;
  std::size_t runs_after = 0;
  std::vector<Change> changes;  // the run's, and then by falling change of time
  std::vector<std::string> warnings;
  std::optional<Gate> gate;
  std::vector<FunctionChange> functions{};  // by falling change; the gate takes no notice of them
  Shift seconds_per_step{unknown, unknown};
  bool steps_are_inferred = false;
  bool is_of_one_step = false;  // and so are all its figures

  std::size_t failures() const;
};

// The first `runs_before` profiles are the old ones. Throws GateRefusal, or what line_up throws.
Comparison compare(std::span<const Profile> profiles, std::size_t runs_before,
                   const std::optional<Gate>& gate = std::nullopt);

}  // namespace flopwatch::impl
