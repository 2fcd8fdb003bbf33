// The lines by which a log is recognised.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "profile/json_text.hpp"

namespace flopwatch::impl {

// Those of a text summary come first, in their order.
enum class Signature : std::uint8_t {
  title,
  identity,
  run_totals,
  stage_summary,
  event_stage,
  csv_heading,
  flame_root,
  flame_stack,
  flame_without_root,  // up to PETSc 3.19; known only by the whole input
  xml_root,
  json_start,
  json_format,  // the same, where a tool has left the brace on the line before
  python,
  tree,  // these cannot be read
  none
};

// Every signature has one of these.
inline constexpr std::array<std::string_view, 12> signature_markers{
    "Performance Summary:", "--- PETSc Performance", " named ",     "Max/Min",
    "Summary of Stages:",   "--- Event Stage ",      "Stage Name",  "Main Stage",
    "<petscroot>",          json_format_name,        "Stages = {}", "Stage or event"};

// Whether it ends as a line of folded stacks does.
bool is_stack(std::string_view line);

// The line has no decoration.
Signature signature_in(std::string_view line);

}  // namespace flopwatch::impl
