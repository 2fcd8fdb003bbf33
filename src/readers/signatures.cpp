#include "readers/signatures.hpp"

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

Signature signature_with_stage(std::string_view line) {
  if (line.starts_with("Summary of Stages:")) return Signature::stage_summary;
  if (line.starts_with("--- Event Stage ")) return Signature::event_stage;
  if (has(line, "Stage Name") && has(line, "Event Name") && has(line, "Rank"))
    return Signature::csv_heading;
  if (line == "Stages = {}") return Signature::python;
  if (line.starts_with("Stage or event ")) return Signature::tree;
  if (!take(line, "Main Stage")) return Signature::none;
  if (line.starts_with(';')) return Signature::flame_stack;
  return is_digits(trimmed(line)) ? Signature::flame_root : Signature::none;
}

}  // namespace

bool is_stack(std::string_view line) {
  const std::size_t space = line.find_last_of(blanks);
  return space != std::string_view::npos && is_digits(line.substr(space + 1));
}

Signature signature_in(std::string_view line) {
  // What stands inside a JSON string or an XML name is no signature.
  if (line.starts_with('{'))
    return has(line, json_format_name) && has(line, "\"format\":") ? Signature::json_start
                                                                   : Signature::none;
  if (line.starts_with("\"format\"") && has(line, json_format_name)) return Signature::json_format;
  if (line.starts_with('"')) return signature_with_stage(line);
  if (has(line, "<petscroot>") && !line.starts_with("<name>")) return Signature::xml_root;
  if (line.starts_with('<')) return Signature::none;
  // A mail program may have wrapped it.
  if (has(line, "--- PETSc Performance") || has(line, "--- flopwatch Performance") ||
      line == "Performance Summary:" || line.starts_with("Performance Summary: ---"))
    return Signature::title;
  if (line.starts_with("Max") &&
      words_of(line) == std::vector<std::string_view>{"Max", "Max/Min", "Avg", "Total"})
    return Signature::run_totals;
  if (has(line, " named ") && is_identity(line)) return Signature::identity;
  return has(line, "Stage") ? signature_with_stage(line) : Signature::none;
}

}  // namespace flopwatch::impl
