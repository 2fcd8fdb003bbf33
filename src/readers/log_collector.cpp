#include "readers/log_collector.hpp"

#include <cstring>

#include "readers/event_row.hpp"
#include "readers/words.hpp"

namespace flopwatch::impl {
namespace {

using Kind = Excerpt::Kind;

Kind kind_started_by(Signature signature) {
  if (signature <= Signature::event_stage) return Kind::text;
  if (signature == Signature::csv_heading) return Kind::csv;
  if (signature == Signature::xml_root) return Kind::xml;
  return signature >= Signature::json_start ? Kind::json : Kind::flame_graph;
}

}  // namespace

LogCollector::LogCollector(Signature start) : start_{start}, latest_{start} {
  log_.kind = kind_started_by(start);
  if (start == Signature::json_format) {
    log_.text = "{";
    depth_ = 1;
  }
}

bool LogCollector::is_ended_by(Signature signature) const {
  if (signature >= Signature::python) return false;
  // Sorting a flame graph may put its root after other stacks.
  if (signature == Signature::flame_root && latest_ == Signature::flame_stack) return false;
  // With semicolons, a CSV's rows look like stacks.
  if (kind() == Kind::flame_graph || kind() == Kind::csv)
    return signature != Signature::flame_stack;
  if (kind() == Kind::json && signature == Signature::json_format) return false;
  // A name may look like anything, but does not start its line in these.
  if (is_document()) return signature != Signature::identity && signature != Signature::csv_heading;
  if (kind() != Kind::text || signature > Signature::event_stage) return true;
  return signature <= latest_ && signature != Signature::event_stage;
}

bool LogCollector::is_own(std::string_view text, Signature signature) const {
  if (kind() == Kind::text) return signature != Signature::none || read_event_row(text).has_value();
  if (start_ == Signature::flame_without_root) return is_stack(text);
  if (kind() == Kind::flame_graph)
    return text.starts_with("Main Stage") || text.starts_with("Other threads");
  constexpr std::ptrdiff_t fewest_separators = 7;
  return is_document() || std::count_if(text.begin(), text.end(), [](char letter) {
                            return letter == ',' || letter == ';' || letter == '\t';
                          }) >= fewest_separators;
}

void LogCollector::add(Line line, Signature signature, bool line_was_ended) {
  constexpr std::size_t longest_row = 1 << 16;
  if (kind() == Kind::text || kind() == Kind::csv) line.text = line.text.substr(0, longest_row);
  log_.add(line.number, line.text);
  if (signature <= Signature::event_stage || signature == Signature::flame_root)
    latest_ = signature;

  // The last line of a file that was cut off may be only the start of a row.
  const bool is_partial_row = !line_was_ended && lines_since_own_ == 0;
  if (is_own(line.text, signature) || is_partial_row) {
    ++own_lines_;
    own_size_ = log_.text.size();
    lines_since_own_ = 0;
  } else {
    ++lines_since_own_;
  }
  log_.seems_cut_off = !line_was_ended && lines_since_own_ == 0;

  // After the event table, a summary has several more with a line for each event.
  const std::size_t most_foreign_lines = kind() == Kind::text ? 500 + 8 * own_lines_ : 20;
  complete_ = lines_since_own_ > most_foreign_lines;
  if (kind() == Kind::text)
    complete_ |= line.text.starts_with("Configure options:") ||
                 line.text.starts_with("#End of flopwatch Option");
  if (kind() == Kind::xml) complete_ = has(line.text, "</petscroot>");
  if (kind() == Kind::json) follow_brackets(line);
}

// A string never spans lines. The line is the last of the log's text, where a NUL follows it.
void LogCollector::follow_brackets(Line line) {
  const char* const end = &log_.text.back();
  bool in_string = false;
  for (const char* at = end - line.text.size(); !complete_ && at < end; ++at) {
    at += std::strcspn(at, in_string ? "\"\\\n" : "\"{}[]\n");
    if (*at == '"') in_string = !in_string;
    if (*at == '\\') ++at;
    if (in_string) continue;
    if ((*at == '{' || *at == '[') && ++depth_ > max_nesting)
      throw ReadError{"the JSON is nested more than 2,100 deep", line.number};
    if (*at == '}' || *at == ']') complete_ = depth_-- <= 1;
  }
}

bool LogCollector::is_doubtful() const {
  if (kind() == Kind::json) return !has(log_.text, json_format_name);
  if (kind() == Kind::flame_graph)
    return own_lines_ == 1 || start_ == Signature::flame_without_root;
  return kind() == Kind::text &&
         (start_ > Signature::run_totals || (start_ != Signature::title && start_ == latest_));
}

Excerpt LogCollector::finish() {
  if (is_document()) log_.seems_cut_off = !complete_;
  if (kind() != Kind::text) log_.text.resize(own_size_);
  return std::move(log_);
}

}  // namespace flopwatch::impl
