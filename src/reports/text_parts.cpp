#include "reports/text_parts.hpp"

#include <utility>
#include <vector>

#include "profile/printable.hpp"

namespace flopwatch::impl::text {
namespace {

Table::Row after_name(std::string name, Table::Row columns) {
  columns.insert(columns.begin(), std::move(name));
  return columns;
}

}  // namespace

StageTable::StageTable(Table::Row headings)
    : table{after_name("Stage and event", std::move(headings))} {}

void StageTable::add(const StageProfile& stage, const EventInfo* event, Table::Row columns) {
  const bool is_new_stage = std::exchange(stage_, &stage) != &stage;
  if (event == nullptr) return table.add(after_name(printable(stage.name), std::move(columns)));
  if (is_new_stage) table.add({printable(stage.name)});
  table.add(after_name("  " + printable(event->name), std::move(columns)));
}

Table by_stage_and_event(const Profile& profile, Table::Row headings, const Columns& columns) {
  StageTable rows{std::move(headings)};
  for_each_listed_row(profile,
                      [&](const StageProfile& stage, const EventInfo* event, const Cell& cell) {
                        if (Table::Row row = columns(cell); !row.empty())
                          rows.add(stage, event, std::move(row));
                      });
  return std::move(rows.table);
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
