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
  last,      // only describes the time that the others leave
};

// Findings take their seconds from the account in this order, so none is counted twice.
enum class Causality : std::uint8_t {
  delay,  // holds some ranks or threads up, and so the others
  cause,
  effect,   // is told only if the delays explain little of it, and leave most of its seconds
  symptom,  // the same, and it says less than any other
};

// The parts of the account from which a finding's seconds come, as flags. They are taken in this
// order.
namespace from {
inline constexpr unsigned no_core = 1U << 0;
inline constexpr unsigned files = 1U << 1;
inline constexpr unsigned sleep = 1U << 2;
inline constexpr unsigned threads = 1U << 3;
inline constexpr unsigned transfer = 1U << 4;
inline constexpr unsigned waiting = 1U << 5;
inline constexpr unsigned beside_threads = 1U << 6;
inline constexpr unsigned compute = 1U << 7;
inline constexpr unsigned work = beside_threads | compute;
// It shortens its stage as a whole, and so the stage's waiting by the same share.
inline constexpr unsigned everything = 1U << 8;
}  // namespace from

// A row of the table of findings.
struct Rule {
  using OfRun = Result (*)(const RunContext&);
  using OfStage = Result (*)(const StageContext&);

  std::string_view id;
  std::variant<OfRun, OfStage> find;
  Priority priority = Priority::by_stake;
  unsigned parts = 0;  // with none, no other rule sees its seconds
  Causality causality = Causality::cause;
};
using Rules = std::vector<Rule>;

#define RULE_GROUP(name) Rules name();
#include "analysis/rule_groups.def"
#undef RULE_GROUP

}  // namespace flopwatch::impl::rules
