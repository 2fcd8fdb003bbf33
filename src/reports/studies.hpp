// Comparisons and scaling studies, for people and for programs.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "analysis/comparison.hpp"
#include "analysis/scaling.hpp"
#include "reports/json_writer.hpp"
#include "reports/layout.hpp"

namespace flopwatch::impl {

enum class Medium : std::uint8_t { text, markdown, json };
inline constexpr std::array<std::string_view, 3> medium_names{"text", "markdown", "json"};

// JSON always has every row.
struct StudyChoices {
  Medium medium = Medium::text;
  std::size_t rows = 20;
  Style style;
};

std::string comparison_report(const Comparison& comparison, const StudyChoices& choices);
std::string scaling_report(const Scaling& scaling, const StudyChoices& choices);

// What the two share.

class Page {
 public:
  explicit Page(const StudyChoices& choices) : choices_{choices} {}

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
