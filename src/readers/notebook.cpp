#include "readers/notebook.hpp"

#include <simdjson.h>

#include "readers/words.hpp"

namespace flopwatch::impl {
namespace {

using Found = simdjson::simdjson_result<simdjson::dom::element>;

// A text is a string, or a list of its parts.
void append_text(std::string& text, const Found& value) {
  if (std::string_view part; value.get(part) == simdjson::SUCCESS) text += part;
  if (simdjson::dom::array parts; value.get(parts) == simdjson::SUCCESS) {
    for (const simdjson::dom::element item : parts) {
      if (std::string_view part; item.get(part) == simdjson::SUCCESS) text += part;
    }
  }
}

}  // namespace

bool starts_as_notebook(std::string_view head) {
  return trimmed_left(head).starts_with('{') &&
         (has(head, "\"cells\"") || has(head, "\"nbformat\""));
}

std::optional<std::string> text_of_notebook(const std::string& json) {
  simdjson::dom::parser parser;
  simdjson::dom::array cells;
  if (parser.parse(json)["cells"].get(cells) != simdjson::SUCCESS) return std::nullopt;
  std::string text;
  for (const simdjson::dom::element cell : cells) {
    simdjson::dom::array outputs;
    if (cell["outputs"].get(outputs) != simdjson::SUCCESS) {
      append_text(text, cell["source"]);
    } else {
      for (const simdjson::dom::element output : outputs) {
        append_text(text, output["text"]);
        append_text(text, output["data"]["text/plain"]);
      }
    }
    if (!text.ends_with('\n')) text += '\n';
  }
  return text;
}

}  // namespace flopwatch::impl
