// Comparisons, scaling studies and histories, for people and for programs.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "analysis/comparison.hpp"
#include "analysis/history.hpp"
#include "analysis/scaling.hpp"
#include "reports/communication.hpp"
#include "reports/json_writer.hpp"
#include "reports/layout.hpp"

namespace flopwatch::impl {

// The last is only for a history and for jobs.
enum class StudyFormat : std::uint8_t { text, markdown, json, html, csv };
inline constexpr std::array<std::string_view, 5> study_format_names{"text", "markdown", "json",
                                                                    "html", "csv"};

// JSON always has every row.
struct StudyChoices {
  StudyFormat format = StudyFormat::text;
  std::size_t rows = 20;
  Style style;
};

// `profiles` are those that were compared.
std::string comparison_report(const Comparison& comparison, std::span<const Profile> profiles,
                              const StudyChoices& choices);
std::string scaling_report(const Scaling& scaling, const StudyChoices& choices);
std::string history_report(const History& history, const StudyChoices& choices);

// What their formats share. Sentences and cells are printable.

std::string headline_of(const Comparison& comparison);
// What the figures are, and where the run's change comes from.
std::vector<std::string> explanation_of(const Comparison& comparison);
// The account, the run's other figures, and the set-up.
std::vector<TitledTable> further_tables(const Comparison& comparison);
// There must be a gate.
std::vector<std::string> verdict_of_gate(const Comparison& comparison);
TitledTable table_of_objections(const Comparison& comparison, std::size_t most);
void write_gate(JsonWriter& json, const GateResult& result);
// "+2.1% to +9.0%", or nothing if it is not known.
std::string words_on(const Interval& growth);
// Half of the range of some runs, over their median.
double spread_of(const std::vector<double>& values);
// Which of the two factors of the time changed.
std::string_view cause_of(const Change& change);
// The rows with the greatest shares of the run, and their stages.
std::vector<const Curve*> largest_parts(const Scaling& scaling, std::size_t most);
TitledTable run_table(const Scaling& scaling);
TitledTable efficiency_table(const Scaling& scaling);
TitledTable table_of_differences(const Scaling& scaling);
void write_function_curves(JsonWriter& json, std::span<const FunctionCurve> curves);

std::string headline_of(const History& history);
// The latest ones. Their titles are sentences.
std::vector<TitledTable> tables_of_turns(const History& history, std::size_t most);
// The run's, those that changed, and the longest.
std::vector<const Course*> largest_courses(const History& history, std::size_t most);

// The stage and the event.
Table::Row names_of(const RowName& row);
// With a column for each group of runs: its heading, and where it ends.
TitledTable table_of(const std::vector<SetupDifference>& differences,
                     const std::vector<std::pair<std::string, std::size_t>>& groups);
void write_differences(JsonWriter& json, const std::vector<SetupDifference>& differences);

class StudyText {
 public:
  explicit StudyText(const StudyChoices& choices) : choices_{choices} {}

  void add_headline(std::string_view sentence) { add(sentence, true); }
  void add(std::string_view sentence, bool stressed = false);
  void add(const Table& table);
  void add(TitledTable table);
  void add_warnings(const std::vector<std::string>& warnings);
  // Printable, and on a terminal short enough for a column.
  std::string name(std::string_view raw) const;

  const std::string& text() const { return out_; }

 private:
  const StudyChoices& choices_;
  std::string out_;
};

void write_place(JsonWriter& json, const RowName& row);
void write_shift(JsonWriter& json, const Shift& shift);
void write_interval(JsonWriter& json, const Interval& growth);

}  // namespace flopwatch::impl
