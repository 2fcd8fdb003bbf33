#include "readers/landmarks.hpp"

#include "readers/words.hpp"

namespace flopwatch::impl {
namespace {

bool is_identity(std::string_view line) {
  const std::size_t with = line.rfind(" with ");
  if (with == std::string_view::npos || !has(line.substr(0, with + 1), " named ") ||
      !has(line, " on a "))
    return false;
  std::string_view rest = line.substr(with + 6);
  if (!take(rest, "an unknown number of")) rest = trimmed_left(rest, digits);
  return trimmed_left(rest).starts_with("process");
}

Landmark landmark_with_stage(std::string_view line) {
  if (line.starts_with("Summary of Stages:")) return Landmark::stage_summary;
  if (line.starts_with("--- Event Stage ")) return Landmark::event_stage;
  if (has(line, "Stage Name") && has(line, "Event Name") && has(line, "Rank"))
    return Landmark::csv_heading;
  if (line == "Stages = {}") return Landmark::python;
  if (line.starts_with("Stage or event ")) return Landmark::tree;
  if (!take(line, "Main Stage")) return Landmark::none;
  if (line.starts_with(';')) return Landmark::flame_stack;
  return is_digits(trimmed(line)) ? Landmark::flame_root : Landmark::none;
}

}  // namespace

bool is_stack(std::string_view line) {
  const std::size_t space = line.find_last_of(blanks);
  return space != std::string_view::npos && is_digits(line.substr(space + 1));
}

Landmark landmark_in(std::string_view line) {
  // What stands inside a JSON string or an XML name is no landmark.
  if (line.starts_with('{'))
    return has(line, json_format_name) && has(line, "\"format\":") ? Landmark::json_start
                                                                   : Landmark::none;
  if (line.starts_with("\"format\"") && has(line, json_format_name)) return Landmark::json_format;
  if (line.starts_with('"')) return landmark_with_stage(line);
  if (has(line, "<petscroot>") && !line.starts_with("<name>")) return Landmark::xml_root;
  if (line.starts_with('<')) return Landmark::none;
  // A mail program may have wrapped it.
  if (has(line, "--- PETSc Performance") || has(line, "--- flopwatch Performance") ||
      line == "Performance Summary:" || line.starts_with("Performance Summary: ---"))
    return Landmark::title;
  if (line.starts_with("Max") &&
      words_of(line) == std::vector<std::string_view>{"Max", "Max/Min", "Avg", "Total"})
    return Landmark::run_totals;
  if (has(line, " named ") && is_identity(line)) return Landmark::identity;
  return has(line, "Stage") ? landmark_with_stage(line) : Landmark::none;
}

}  // namespace flopwatch::impl
