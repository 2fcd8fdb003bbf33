// Comparisons and scaling studies, for people and for programs.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "analysis/comparison.hpp"
#include "analysis/scaling.hpp"
#include "reports/communication.hpp"
#include "reports/json_writer.hpp"
#include "reports/layout.hpp"

namespace flopwatch::impl {

enum class StudyFormat : std::uint8_t { text, markdown, json, html };
inline constexpr std::array<std::string_view, 4> study_format_names{"text", "markdown", "json",
                                                                    "html"};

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

// What their formats share.

std::string headline_of(const Comparison& comparison);
// There must be a gate.
std::string verdict_of_gate(const Comparison& comparison);
// Which of the two factors of the time changed.
std::string_view cause_of(const Change& change);
// The rows with the greatest shares of the run, and their stages.
std::vector<const Curve*> largest_parts(const Scaling& scaling, std::size_t most);
TitledTable run_table(const Scaling& scaling);
TitledTable efficiency_table(const Scaling& scaling);
void write_function_curves(JsonWriter& json, std::span<const FunctionCurve> curves);

class StudyText {
 public:
  explicit StudyText(const StudyChoices& choices) : choices_{choices} {}

  void add_headline(std::string_view sentence) { add(sentence, true); }
  void add(std::string_view sentence, bool stressed = false);
  void add(const Table& table);
  void add_warnings(const std::vector<std::string>& warnings);
  // Printable, and on a terminal short enough for a column.
  std::string name(std::string_view raw) const;

  const std::string& text() const { return out_; }

 private:
  const StudyChoices& choices_;
  std::string out_;
};

void write_place(JsonWriter& json, Series::Kind kind, const std::string& stage,
                 const std::string& event);

}  // namespace flopwatch::impl
