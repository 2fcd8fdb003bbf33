// The cells of a CSV log, as PETSc writes them or a spreadsheet saves them again.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace flopwatch::impl {

using CsvCells = std::vector<std::string>;

// The one that the heading has most of: a comma, a semicolon or a tab.
char csv_separator(std::string_view heading);

// Without their quotes and trailing spaces, and without the empty ones at the end.
CsvCells csv_cells(std::string_view line, char separator);

// Reads numbers with one decimal mark for the whole file. A comma counts as that only where it
// cannot be a separator, and a point beside it could be a thousands mark, so is refused.
class CsvNumbers {
 public:
  explicit CsvNumbers(char separator) : may_have_commas_{separator != ','} {}

  std::optional<double> operator()(std::string_view cell);

 private:
  bool may_have_commas_;
  char mark_ = 0;
};

}  // namespace flopwatch::impl
