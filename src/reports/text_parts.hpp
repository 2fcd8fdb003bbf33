// The parts of the text report, in the order that they appear.
#pragma once

#include <functional>
#include <string>

#include "profile/profile.hpp"
#include "reports/layout.hpp"

namespace flopwatch::impl::text {

// These keep PETSc's columns and formulas, because scripts rely on them.
void add_run_totals(std::string& out, const Profile& profile);
void add_stage_summary(std::string& out, const Profile& profile);
void add_event_table(std::string& out, const Profile& profile);
void add_object_table(std::string& out, const Profile& profile);

// These are flopwatch's own. Each is left out when it has nothing to say.
void add_balance(std::string& out, const Profile& profile);
void add_other_threads(std::string& out, const Profile& profile);
void add_traffic(std::string& out, const Profile& profile);
void add_gpu_work(std::string& out, const Profile& profile);
void add_counters(std::string& out, const Profile& profile);
void add_gauges(std::string& out, const Profile& profile);
void add_unfinished(std::string& out, const Profile& profile);
void add_misuse(std::string& out, const Profile& profile);
void add_metadata(std::string& out, const Profile& profile);

// The GPU's part of the event table.
bool uses_gpu(const Profile& profile);
bool may_outlast_the_host(const Cell& cell);
void add_gpu_legend(std::string& out);
void add_gpu_columns(std::string& out, const Cell& cell, const Profile& profile);

// What flopwatch's own sections share.

// Stages with their events indented below them. Rows must come in that order.
class StageTable {
 public:
  // `headings` and `columns` are those after the name.
  explicit StageTable(Table::Row headings);

  // With no event, the row is the stage's own. A stage that has none gets a row with just its name.
  void add(const StageProfile& stage, const EventInfo* event, Table::Row columns);

  Table table;

 private:
  const StageProfile* stage_ = nullptr;
};

// Calls visit(stage, event, cell) for each listed stage, with a null event, and its events that
// ran.
template <class Visit>
void for_each_listed_row(const Profile& profile, Visit visit) {
  for (const StageProfile& stage : profile.stages) {
    if (!is_listed(stage)) continue;
    visit(stage, nullptr, stage.total);
    for (const auto& [event, cell] : stage.events) {
      if (has_run(cell)) visit(stage, &profile.events[event], cell);
    }
  }
}

// The columns after the name, or none if the cell is of no interest.
using Columns = std::function<Table::Row(const Cell&)>;
Table by_stage_and_event(const Profile& profile, Table::Row headings, const Columns& columns);
void add_section(std::string& out, std::string_view title, const Table& table);
// Whole numbers are shown in full, so that they can be checked.
std::string amount(double value);
std::string seconds(double value);

}  // namespace flopwatch::impl::text
