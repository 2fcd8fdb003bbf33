#include "reports/studies.hpp"

#include <cmath>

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

void StudyText::add(TitledTable table) {
  constexpr std::size_t widest_cell = 60;
  if (table.rows.size() < 2) return;
  for (Table::Row& row : table.rows) {
    for (std::string& cell : row)
      cell = choices_.format == StudyFormat::text ? shortened(cell, widest_cell) : cell;
  }
  add(table.title.ends_with('.') ? table.title : table.title + ':');
  add(table.table());
}

void StudyText::add_warnings(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) add("Take care: " + warning);
}

std::string StudyText::name(std::string_view raw) const {
  return choices_.format == StudyFormat::text ? shortened(printable(raw), 48) : printable(raw);
}

Table::Row names_of(const RowName& row) {
  if (row.kind == RowName::Kind::run) return {"(whole run)", ""};
  return {printable(row.stage),
          row.kind == RowName::Kind::event ? printable(row.event) : "(whole stage)"};
}

TitledTable table_of(const std::vector<SetupDifference>& differences,
                     const std::vector<std::pair<std::string, std::size_t>>& groups) {
  constexpr std::size_t most = 30;
  TitledTable table{"What differs between the runs", 1 + groups.size(), {{"Setting"}}};
  for (const auto& [heading, end] : groups) table.rows.front().push_back(heading);
  for (const SetupDifference& each :
       std::span{differences}.first(std::min(differences.size(), most))) {
    Table::Row& row = table.rows.emplace_back(Table::Row{each.name});
    std::size_t first = 0;
    for (const auto& [heading, end] : groups)
      row.push_back(each.words(std::exchange(first, end), end));
  }
  if (differences.size() > most)
    table.title += formatted(", the first {} of {}", most, differences.size());
  return table;
}

void write_differences(JsonWriter& json, const std::vector<SetupDifference>& differences) {
  json.key("differences").objects(differences, [&](const SetupDifference& each) {
    json.key("name").value(each.name);
    json.key("values").list(each.values, [&](const std::optional<std::string>& value) {
      value ? json.value(*value) : json.value(unknown);
    });
  });
}

void write_place(JsonWriter& json, const RowName& row) {
  constexpr std::array<std::string_view, 3> kinds{"run", "stage", "event"};
  json.key("kind").value(kinds[static_cast<std::size_t>(row.kind)]);
  if (row.kind != RowName::Kind::run) json.key("stage").value(row.stage);
  if (row.kind == RowName::Kind::event) json.key("event").value(row.event);
}

void write_shift(JsonWriter& json, const Shift& shift) {
  json.key("old").value(shift.before);
  json.key("new").value(shift.after);
  json.key("change").value(std::isinf(shift.fraction()) ? unknown : shift.fraction());
}

void write_interval(JsonWriter& json, const Interval& growth) {
  if (!is_known(growth.low)) return;
  json.key("interval").list(std::array{growth.low, growth.high}, [&](double end) {
    json.value(std::isinf(end) ? unknown : end);
  });
}

}  // namespace flopwatch::impl
