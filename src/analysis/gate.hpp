// Whether the new runs are too much worse than the old.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/series.hpp"
#include "analysis/statistics.hpp"

namespace flopwatch::impl {

struct Gate {
  std::optional<double> tolerance = 0;  // a fraction
  // By default the time, if there is a tolerance. If none is exact, `fails_on_change` adds the
  // exact figures, the calls of MPI and the counters.
  std::vector<std::string> metrics{};
  bool fails_on_change = false;  // of an exact metric, up or down
  double least_share = 0.02;     // of the run, below which a row's noisy metrics do not matter
  RowChoice rows{};
  bool allows_different_programs = false;
};

// Why a gate can give no verdict. docs/comparing.md lists the ids, and the message ends in one.
struct GateRefusal : std::invalid_argument {
  GateRefusal(const char* its_id, const std::string& input)
      : invalid_argument{"cannot gate on " + input + " [" + its_id + ']'}, id{its_id} {}

  std::string_view id;
};

enum class Verdict : std::uint8_t { pass, inconclusive, fail };
constexpr std::string_view name_of(Verdict verdict) {
  return verdict == Verdict::pass ? "pass" : verdict == Verdict::fail ? "fail" : "inconclusive";
}

// The chance that each end of an interval is passed.
inline constexpr double risk_of_an_end = 0.05;

// One metric of one row.
struct Judgement {
  RowName row;
  std::string metric;
  std::string unit;
  bool is_exact = false;
  Shift medians;
  Interval growth;
  Verdict verdict = Verdict::pass;
  bool is_estimate = false;  // of -log_overhead
};

struct GateResult {
  Verdict verdict = Verdict::pass;
  std::vector<Judgement> objections;  // those that do not pass, failures first
  // If it is inconclusive, about how many runs on each side would decide; nothing if very many.
  std::optional<std::size_t> runs_to_decide;
  std::vector<std::string> limited;  // the metrics that had the tolerance
  std::vector<std::string> fixed;    // and those that were not to change
  std::vector<std::string> warnings;

  std::size_t rows_with(Verdict wanted) const;
};

// The first `runs_before` profiles are the old ones. Throws std::invalid_argument or GateRefusal.
GateResult judge(const Gate& gate, std::span<const Profile> profiles, std::size_t runs_before,
                 std::span<const Series> rows);

}  // namespace flopwatch::impl
