// A screenful for a person: what ran, the costliest functions, stages and events, and the findings.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "analysis/findings.hpp"
#include "analysis/own_times.hpp"
#include "analysis/row.hpp"
#include "reports/layout.hpp"

namespace flopwatch::impl {

enum class Order : std::uint8_t {
  self,
  time,
  count,
  flops,
  rate,
  messages,
  reductions,
  imbalance,
  name
};
inline constexpr std::array<std::string_view, 9> order_names{
    "self", "time", "count", "flops", "rate", "messages", "reductions", "imbalance", "name"};

struct OverviewChoices {
  std::optional<Order> order{};  // by default by own time, if that is known
  std::size_t functions = 6;
  std::size_t events = 8;
  std::size_t stages = 6;
  std::size_t findings = 3;
  Style style;
};

// The part of an event's flops that other threads did; 0 for any other row.
double share_of_other_threads(const Row& row);

// `own` is of the whole profile, of which this may be a part. Throws std::invalid_argument if the
// order cannot be had.
std::string overview(const Profile& profile, const OwnTimes& own, const OverviewChoices& choices);

// Follows it. `profile` is the whole one, even if the overview shows a part.
std::string overview_of_findings(std::span<const Finding> findings, const Profile& profile,
                                 const OverviewChoices& choices);

// Both, with the default choices.
std::string overview_report(const Profile& profile, const Style& style);

}  // namespace flopwatch::impl
