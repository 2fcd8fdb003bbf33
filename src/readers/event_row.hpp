// One row of a text summary's event table, as printed.
#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include "readers/printed.hpp"

namespace flopwatch::impl {

struct EventRow {
  // Of time, flops, messages, bytes and reductions.
  using Percentages = std::array<Printed, 5>;

  std::string_view name;
  Printed count, count_ratio;
  Printed time, time_ratio;
  Printed flops, flop_ratio;
  Printed messages, message_length, reductions;
  Percentages of_run, of_stage;
  Printed mflops;
  std::vector<Printed> memory;  // the columns of each optional group, or none
  std::vector<Printed> gpu;
};

struct ColumnGroups {
  bool memory = false;
  bool gpu = false;
  bool energy = false;
};

// Without `groups`, it takes whichever fit. The spacing does not matter, except where it alone
// tells a count from the ratio that runs into it.
std::optional<EventRow> read_event_row(std::string_view line,
                                       std::optional<ColumnGroups> groups = std::nullopt);

// Whether what would be taken for a name has the figures of a damaged row in it.
bool holds_figures(std::string_view name);

// Whether a line that cannot be read is, or holds part of, a row.
bool resembles_a_row(std::string_view line);

}  // namespace flopwatch::impl
