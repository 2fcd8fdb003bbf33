// A screenful for a person: what ran, the costliest functions, stages and events, and the findings.
#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>

#include "analysis/findings.hpp"
#include "analysis/row.hpp"
#include "reports/layout.hpp"

namespace flopwatch::impl {

enum class Order : std::uint8_t { time, count, flops, rate, messages, reductions, imbalance, name };
inline constexpr std::array<std::string_view, 8> order_names{
    "time", "count", "flops", "rate", "messages", "reductions", "imbalance", "name"};

struct OverviewChoices {
  Order order = Order::time;
  std::size_t functions = 8;
  std::size_t events = 10;
  std::size_t stages = 6;
  std::size_t findings = 3;
  Style style;
};

// The part of an event's flops that other threads did; 0 for any other row.
double share_of_other_threads(const Row& row);

std::string overview(const Profile& profile, const OverviewChoices& choices);

// Follows it. `profile` is the whole one, even if the overview shows a part.
std::string overview_of_findings(std::span<const Finding> findings, const Profile& profile,
                                 const OverviewChoices& choices);

// Both, with the default choices.
std::string overview_report(const Profile& profile, const Style& style);

}  // namespace flopwatch::impl
