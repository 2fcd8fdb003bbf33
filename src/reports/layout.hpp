// Laying out text for people, whatever the host's locale.
#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <iterator>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace flopwatch::impl {

// A name wider than this does not widen its column, and pushes only its own row to the right.
inline constexpr std::size_t widest_column = 120;

template <class... Arguments>
void print(std::string& out, fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  fmt::format_to(std::back_inserter(out), format, std::forward<Arguments>(arguments)...);
}

// A zero divisor gives 0, as in PETSc's reports.
inline double quotient(double a, double b) { return b != 0 ? a / b : 0; }
inline double percent(double part, double whole) { return 100 * quotient(part, whole); }

// "1 rank", "2 ranks".
std::string counted(double count, std::string_view noun);

// Each of the given characters becomes its replacement.
std::string replaced(std::string_view text,
                     std::initializer_list<std::pair<char, std::string_view>> replacements);

// Keeps a name from being taken for a row that the report makes itself: "self" becomes
// "self (event)", and that in turn "self (event) (event)".
std::string apart_from(std::initializer_list<std::string_view> reserved, const std::string& name,
                       std::string_view kind = "event");

// These take printable text, and measure it in a terminal's columns.
std::size_t display_width(std::string_view text);
std::size_t widened(std::size_t width, std::string_view text);
std::string align_left(std::string_view text, std::size_t width);
std::string align_right(std::string_view text, std::size_t width);

// Columns as wide as their contents. The first is aligned left and the others right.
class Table {
 public:
  using Row = std::vector<std::string>;

  explicit Table(Row headings) : rows_{std::move(headings)} {}

  void add(Row row) { rows_.push_back(std::move(row)); }
  bool empty() const { return rows_.size() == 1; }
  // Lines are indented, so that a script that looks for "^EventName" finds only the event table.
  std::string text() const;

 private:
  std::vector<Row> rows_;
};

}  // namespace flopwatch::impl
