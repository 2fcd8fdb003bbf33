#include "reports/text_parts.hpp"

#include <utility>
#include <vector>

#include "profile/printable.hpp"

namespace flopwatch::impl::text {

Table by_stage_and_event(const Profile& profile, Table::Row headings, const Columns& columns) {
  headings.insert(headings.begin(), "Stage and event");
  Table table{std::move(headings)};
  for (const StageProfile& stage : profile.stages) {
    if (!is_listed(stage)) continue;
    std::vector<Table::Row> rows{columns(stage.total)};
    rows.front().insert(rows.front().begin(), printable(stage.name));
    for (const auto& [event, cell] : stage.events) {
      Table::Row row = columns(cell);
      if (row.empty() || !has_run(cell)) continue;
      row.insert(row.begin(), "  " + printable(profile.events[event].name));
      rows.push_back(std::move(row));
    }
    if (rows.size() == 1 && rows.front().size() == 1) continue;
    for (Table::Row& row : rows) table.add(std::move(row));
  }
  return table;
}

void add_section(std::string& out, std::string_view title, const Table& table) {
  if (!table.empty()) print(out, "\n{}\n{}", title, table.text());
}

std::string amount(double value) { return figures("{:.15g}", value); }

std::string seconds(double value) {
  std::string text;
  add_scientific(text, value, 4);
  return text;
}

}  // namespace flopwatch::impl::text
