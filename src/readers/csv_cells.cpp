#include "readers/csv_cells.hpp"

#include "readers/words.hpp"

namespace flopwatch::impl {

char csv_separator(std::string_view heading) {
  return std::max({',', ';', '\t'}, [&](char a, char b) {
    return std::count(heading.begin(), heading.end(), a) <
           std::count(heading.begin(), heading.end(), b);
  });
}

// PETSc quotes nothing, so a quote opens a cell only at its start, and only if it is closed.
CsvCells csv_cells(std::string_view line, char separator) {
  CsvCells cells(1);
  for (bool at_start = true; !line.empty();) {
    if (at_start && line.starts_with('"') && has(line.substr(1), "\"")) {
      for (line.remove_prefix(1); !line.empty() && (!take(line, "\"") || line.starts_with('"'));
           line.remove_prefix(1))
        cells.back() += line.front();
    }
    const std::size_t end = std::min(line.find(separator), line.size());
    cells.back() += line.substr(0, end);
    at_start = end < line.size();
    if (at_start) cells.emplace_back();
    line.remove_prefix(std::min(end + 1, line.size()));
  }
  for (std::string& cell : cells) cell.erase(cell.find_last_not_of(blanks) + 1);
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

std::optional<double> CsvNumbers::operator()(std::string_view cell) {
  std::string text{trimmed(cell)};
  if (const std::size_t at = text.find_first_of(".,");
      at != std::string::npos && at + 1 < text.size()) {
    if (mark_ == 0) mark_ = text[at];
    if (text[at] != mark_ || (mark_ == ',' && !may_have_commas_)) return std::nullopt;
    text[at] = '.';
  }
  return number_from(text);
}

}  // namespace flopwatch::impl
