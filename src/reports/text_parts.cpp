#include "reports/text_parts.hpp"

#include <utility>
#include <vector>

#include "profile/printable.hpp"

namespace flopwatch::impl::text {

Table by_stage_and_event(const Profile& profile, Table::Row headings, const Columns& columns) {
  headings.insert(headings.begin(), "Stage and event");
  Table table{headings};
  const auto add_row = [&](std::string name, Table::Row row) {
    row.insert(row.begin(), std::move(name));
    table.add(row);
  };
  for (const StageProfile& stage : profile.stages) {
    if (!is_listed(stage)) continue;
    Table::Row total = columns(stage.total);
    bool has_heading = !total.empty();
    if (has_heading) add_row(printable(stage.name), std::move(total));
    for (const auto& [event, cell] : stage.events) {
      Table::Row row = columns(cell);
      if (row.empty() || !has_run(cell)) continue;
      if (!std::exchange(has_heading, true)) add_row(printable(stage.name), {});
      add_row("  " + printable(profile.events[event].name), std::move(row));
    }
  }
  return table;
}

void add_section(std::string& out, std::string_view title, const Table& table) {
  if (!table.empty()) out.append("\n").append(title).append("\n").append(table.text());
}

std::string amount(double value) { return figures("{:.15g}", value); }

std::string seconds(double value) {
  std::string text;
  add_scientific(text, value, 4);
  return text;
}

}  // namespace flopwatch::impl::text
