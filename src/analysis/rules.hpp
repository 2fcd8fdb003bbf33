// The rules behind the findings. docs/findings.md lists their ids and thresholds.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <variant>
#include <vector>

#include "analysis/findings.hpp"
#include "analysis/rule_context.hpp"
#include "analysis/wording.hpp"

namespace flopwatch::impl::rules {

using Result = std::optional<Finding>;

enum class Priority : std::uint8_t {
  first,     // qualifies the rest, so it comes before them, in the table's order
  by_stake,  // by falling seconds at stake, and left out if those are few
  always,    // the same, but never left out
};

// Several rules can see the same seconds of a stage. A symptom is told only if it has twice the
// stake of each cause, and of each symptom above it in the table.
enum class Overlap : std::uint8_t { none, cause, symptom };

// Likewise between the run and its stages: a rule that sees `waiting` ranks or threads needs twice
// the stake of each that sees a `delay` of some of them.
enum class Lag : std::uint8_t { none, delay, waiting };

// A row of the table of findings.
struct Rule {
  using OfRun = Result (*)(const RunContext&);
  using OfStage = Result (*)(const StageContext&);

  std::string_view id;
  std::variant<OfRun, OfStage> find;
  Priority priority = Priority::by_stake;
  Overlap overlap = Overlap::none;
  Lag lag = Lag::none;
};
using Rules = std::vector<Rule>;

#define RULE_GROUP(name) Rules name();
#include "analysis/rule_groups.def"
#undef RULE_GROUP

}  // namespace flopwatch::impl::rules
