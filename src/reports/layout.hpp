// Laying out text for people, whatever the host's locale.
#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "profile/formatted.hpp"

namespace flopwatch::impl {

// A name wider than this does not widen its column, and pushes only its own row to the right.
inline constexpr std::size_t widest_column = 120;

// For text that holds no names: an unknown number becomes "n/a".
std::string with_unknowns(std::string numbers);

template <class... Arguments>
std::string figures(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  return with_unknowns(formatted(format, std::forward<Arguments>(arguments)...));
}

// As figures() with "{:W.Pf}" and "{:.Pe}", but several times as fast, for tables of many rows.
void add_fixed(std::string& out, double value, std::size_t width, int precision);
void add_scientific(std::string& out, double value, int precision);

// A zero divisor gives 0, as in PETSc's reports.
inline double quotient(double a, double b) { return b != 0 ? a / b : 0; }
inline double percent(double part, double whole) { return 100 * quotient(part, whole); }
// "12.5%", or "n/a".
std::string percentage(double part, double whole);

// "1 rank", "2 ranks".
std::string counted(double count, std::string_view noun);

// Each of the given characters becomes its replacement.
std::string replaced(std::string_view text,
                     std::initializer_list<std::pair<char, std::string_view>> replacements);

// Keeps a name from being taken for a row that the report makes itself: "self" becomes
// "self (event)", and that in turn "self (event) (event)".
std::string apart_from(std::initializer_list<std::string_view> reserved, const std::string& name,
                       std::string_view kind = "event");

// A raw name as a cell of CSV, which a spreadsheet shows as text.
std::string csv_cell(std::string_view name);

// A raw name as one step of a folded stack.
std::string folded_name(std::string_view name);

// These take printable text, and measure it in a terminal's columns.
std::size_t display_width(std::string_view text);
std::size_t widened(std::size_t width, std::string_view text);
std::string align_left(std::string_view text, std::size_t width);
std::string align_right(std::string_view text, std::size_t width);

// With the middle left out if need be.
std::string shortened(std::string_view text, std::size_t width);

// What the reader's terminal can show.
struct Style {
  std::size_t width = 100;
  bool colour = false;
  bool unicode = false;

  std::string bold(const std::string& text) const {
    return colour ? "\x1b[1m" + text + "\x1b[0m" : text;
  }
  std::string with_bold_heading(const std::string& table) const {
    return bold(table.substr(0, table.find('\n'))) + table.substr(table.find('\n'));
  }
  std::string bar(double fraction, std::size_t length) const;
  // One character for each, as high as it is beside the greatest. An unknown one is blank.
  std::string small_bars(std::span<const double> values) const;
};

// Shows printable text as it is, in Markdown.
std::string markdown_text(std::string_view text);

// Breaks at spaces. Every line but the first is indented.
std::string wrapped(std::string_view text, std::size_t width, std::size_t indent);

// Columns as wide as their contents. The first is aligned left, and so may others be.
class Table {
 public:
  using Row = std::vector<std::string>;

  explicit Table(const Row& headings) { add(headings); }

  void align_left_too(std::size_t column) { left_.push_back(column); }
  void add(const Row& row);
  bool empty() const { return row_lengths_.size() == 1; }
  // Lines are indented, so that a script that looks for "^EventName" finds only the event table.
  std::string text() const;
  std::string markdown() const;

 private:
  bool is_left(std::size_t column) const;
  template <class Visit>
  void for_each_row(Visit visit) const;

  // A string for each cell would take several times the memory and the time.
  std::string cells_;
  std::vector<std::uint32_t> cell_lengths_;
  std::vector<std::uint32_t> row_lengths_;
  std::vector<std::size_t> widths_;
  std::vector<std::size_t> left_{0};
};

}  // namespace flopwatch::impl
