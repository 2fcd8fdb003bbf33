#pragma once

#include "runtime/option_spec.hpp"

namespace flopwatch::impl::option {

inline std::optional<double> parse_interval(const Option& option, Problems& problems) {
  const auto seconds = parse_number(option, problems);
  if (!seconds || (*seconds >= 0.001 && *seconds <= 1e6)) return seconds;
  return refuse(option, "from 0.001 to 1,000,000 seconds", problems);
}

inline constexpr TypedOption<parse_folder> live{
    {.name = "-log_live",
     .argument = "DIR",
     .help = "Makes each rank keep a current snapshot in DIR",
     .needs_summary = true,
     .suits_plain_programs = true}};
inline constexpr TypedOption<parse_interval> live_interval{
    {.name = "-log_live_interval",
     .argument = "SECONDS",
     .help = "Sets the time between snapshots",
     .suits_plain_programs = true}};

}  // namespace flopwatch::impl::option
