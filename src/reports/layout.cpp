#include "reports/layout.hpp"

#include <algorithm>

namespace flopwatch::impl {
namespace {

std::string padding(std::string_view text, std::size_t width) {
  std::string spaces(width - std::min(width, display_width(text)), ' ');
  return spaces;
}

}  // namespace

std::string counted(double count, std::string_view noun) {
  return fmt::format("{:.0f} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string replaced(std::string_view text,
                     std::initializer_list<std::pair<char, std::string_view>> replacements) {
  std::string result;
  for (const char letter : text) {
    const auto* const match = std::find_if(replacements.begin(), replacements.end(),
                                           [&](const auto& each) { return each.first == letter; });
    result += match != replacements.end() ? match->second : std::string_view{&letter, 1};
  }
  return result;
}

std::string apart_from(std::initializer_list<std::string_view> reserved, const std::string& name,
                       std::string_view kind) {
  const std::string suffix = fmt::format(" ({})", kind);
  std::string_view stem = name;
  while (stem.ends_with(suffix)) stem.remove_suffix(suffix.size());
  return std::count(reserved.begin(), reserved.end(), stem) > 0 ? name + suffix : name;
}

std::size_t display_width(std::string_view text) {
  if (std::all_of(text.begin(), text.end(), [](char byte) { return (byte & 0x80) == 0; })) {
    return text.size();
  }
  // {fmt} knows which characters are wide, but tells only through the padding that it adds.
  const std::size_t field = text.size();
  return field - (fmt::formatted_size("{:{}}", text, field) - text.size());
}

std::size_t widened(std::size_t width, std::string_view text) {
  const std::size_t needed = display_width(text);
  return needed <= widest_column ? std::max(width, needed) : width;
}

std::string align_left(std::string_view text, std::size_t width) {
  return std::string{text} + padding(text, width);
}

std::string align_right(std::string_view text, std::size_t width) {
  return padding(text, width).append(text);
}

std::string Table::text() const {
  std::vector<std::size_t> widths(rows_.front().size());
  for (const Row& row : rows_) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = widened(widths[i], row[i]);
  }
  std::string out;
  for (const Row& row : rows_) {
    out += "  " + (row.size() == 1 ? row[0] : align_left(row[0], widths[0]));
    for (std::size_t i = 1; i < row.size(); ++i) out += "  " + align_right(row[i], widths[i]);
    out += '\n';
  }
  return out;
}

}  // namespace flopwatch::impl
