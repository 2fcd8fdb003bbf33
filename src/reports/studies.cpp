#include "reports/studies.hpp"

#include "profile/printable.hpp"

namespace flopwatch::impl {

void StudyText::add(std::string_view sentence, bool stressed) {
  if (choices_.format == StudyFormat::markdown)
    return print(out_, "{0}{1}{0}\n\n", stressed ? "**" : "", markdown_text(sentence));
  const std::string lines = wrapped(sentence, choices_.style.width, 2);
  out_ += stressed ? choices_.style.bold(lines) : lines;
}

void StudyText::add(const Table& table) {
  if (table.empty()) return;
  if (choices_.format == StudyFormat::markdown) return void(out_ += table.markdown() + '\n');
  if (!out_.ends_with("\n\n")) out_ += '\n';
  out_ += table.text() + '\n';
}

void StudyText::add_warnings(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) add("Take care: " + warning);
}

std::string StudyText::name(std::string_view raw) const {
  return choices_.format == StudyFormat::text ? shortened(printable(raw), 48) : printable(raw);
}

void write_place(JsonWriter& json, Series::Kind kind, const std::string& stage,
                 const std::string& event) {
  constexpr std::array<std::string_view, 3> kinds{"run", "stage", "event"};
  json.key("kind").value(kinds[static_cast<std::size_t>(kind)]);
  if (kind != Series::Kind::run) json.key("stage").value(stage);
  if (kind == Series::Kind::event) json.key("event").value(event);
}

}  // namespace flopwatch::impl
