#include "reports/layout.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <locale>
#include <numeric>

#include "reports/text_digits.hpp"

#include "profile/printable.hpp"

namespace flopwatch::impl {
namespace {

std::size_t padding(std::string_view text, std::size_t width) {
  return width - std::min(width, display_width(text));
}

void add_figure(std::string& out, double value, std::chars_format format, std::size_t width,
                int precision) {
  std::array<char, 400> room;  // a double has up to 309 digits before its point
  const std::string_view text =
      std::isnan(value)
          ? "n/a"
          : std::string_view{room.data(), write_digits(room.data(), room.data() + room.size(),
                                                       value, format, precision)};
  if (width > text.size()) out.append(width - text.size(), ' ');
  out += text;
}

}  // namespace

void add_fixed(std::string& out, double value, std::size_t width, int precision) {
  // Most of an event table's figures are small percentages.
  if (precision == 0 && value < 0.5 && !std::signbit(value) && width > 0) {
    out.append(width - 1, ' ') += '0';
  } else {
    add_figure(out, value, std::chars_format::fixed, width, precision);
  }
}

void add_scientific(std::string& out, double value, int precision) {
  // Most events send no messages.
  if (precision > 0 && value == 0 && !std::signbit(value)) {
    out.append("0.").append(static_cast<std::size_t>(precision), '0') += "e+00";
  } else {
    add_figure(out, value, std::chars_format::scientific, 0, precision);
  }
}

std::string percentage(double part, double whole) {
  const double share = percent(part, whole);
  std::string text;
  add_fixed(text, share, 0, 1);
  return std::isnan(share) ? text : text + '%';
}

std::string with_unknowns(std::string numbers) {
  for (std::size_t at = 0; (at = numbers.find("nan", at)) != std::string::npos;) {
    numbers.replace(at, 3, "n/a");
    if (at > 0 && (numbers[at - 1] == '-' || numbers[at - 1] == '+')) numbers.erase(--at, 1);
    if (numbers.compare(at + 3, 1, "%") == 0) numbers.erase(at + 3, 1);
  }
  return numbers;
}

std::string counted(double count, std::string_view noun) {
  return formatted("{:.0f} {}{}", count, noun, count == 1 ? "" : "s");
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

std::string folded_name(std::string_view name) {
  return name.empty() ? "(unnamed)" : replaced(printable(name), {{';', "\\x3b"}});
}

std::string apart_from(std::initializer_list<std::string_view> reserved, const std::string& name,
                       std::string_view kind) {
  const std::string suffix = formatted(" ({})", kind);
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
  return field - (formatted("{:{}}", text, field).size() - text.size());
}

std::size_t widened(std::size_t width, std::string_view text) {
  const std::size_t needed = display_width(text);
  return needed <= widest_column ? std::max(width, needed) : width;
}

std::string align_left(std::string_view text, std::size_t width) {
  return std::string{text}.append(padding(text, width), ' ');
}

std::string align_right(std::string_view text, std::size_t width) {
  return std::string(padding(text, width), ' ').append(text);
}

std::string shortened(std::string_view text, std::size_t width) {
  if (display_width(text) <= width) return std::string{text};
  const auto continues = [&](std::size_t at) {
    return at < text.size() && (text[at] & 0xc0) == 0x80;
  };
  std::size_t head = (width - 2) / 2;
  std::size_t tail = text.size() - (width - 2 - head);
  while (continues(head)) --head;
  while (continues(tail)) ++tail;
  return formatted("{}..{}", text.substr(0, head), text.substr(tail));
}

std::string csv_cell(std::string_view name) {
  std::string text = printable(name);
  // A spreadsheet would take these for a formula, also after spaces.
  const std::size_t first = text.find_first_not_of(' ');
  if (first != std::string::npos &&
      std::string_view{"=+-@"}.find(text[first]) != std::string::npos) {
    text.insert(0, "'");
  }
  // Some spreadsheets split at semicolons.
  if (text.find_first_of(",;\"") == std::string::npos) return text;
  return '"' + replaced(text, {{'"', "\"\""}}) + '"';
}

std::string Style::small_bars(std::span<const double> values) const {
  constexpr std::array<std::string_view, 8> blocks{"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  constexpr std::array<std::string_view, 8> letters{"_", ".", ",", "-", "=", "+", "*", "#"};
  double greatest = 0;
  for (const double value : values) greatest = std::fmax(greatest, value);
  std::string out;
  for (const double value : values) {
    const double part = quotient(value, greatest);
    out += part >= 0 ? (unicode ? blocks : letters)[static_cast<std::size_t>(std::lround(7 * part))]
                     : " ";
  }
  return out;
}

std::string Style::bar(double fraction, std::size_t length) const {
  constexpr std::array<std::string_view, 8> eighths{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
  const auto filled = static_cast<std::size_t>(
      std::lround(8 * static_cast<double>(length) * (fraction > 0 ? std::min(fraction, 1.0) : 0)));
  if (!unicode)
    return std::string((filled + 4) / 8, '#');  // NOLINT(modernize-return-braced-init-list)
  std::string out;
  for (std::size_t i = 0; i < filled / 8; ++i) out += "█";
  return out.append(eighths[filled % 8]);
}

std::string wrapped(std::string_view text, std::size_t width, std::size_t indent) {
  std::string out;
  for (std::size_t column = 0; !text.empty();) {
    // A word comes with the spaces before it.
    const std::string_view word = text.substr(0, text.find(' ', text.find_first_not_of(' ')));
    text.remove_prefix(word.size());
    const bool breaks = column > indent && column + display_width(word) > width;
    const std::string_view shown = word.substr(breaks ? 1 : 0);
    if (breaks) out.append(1, '\n').append(indent, ' ');
    column = (breaks ? indent : column) + display_width(shown);
    out += shown;
  }
  return out + '\n';
}

bool Table::is_left(std::size_t column) const {
  return std::count(left_.begin(), left_.end(), column) > 0;
}

void Table::add(const Row& row) {
  widths_.resize(std::max(widths_.size(), row.size()));
  for (std::size_t i = 0; i < row.size(); ++i) {
    cells_ += row[i];
    cell_lengths_.push_back(static_cast<std::uint32_t>(row[i].size()));
    widths_[i] = widened(widths_[i], row[i]);
  }
  row_lengths_.push_back(static_cast<std::uint32_t>(row.size()));
}

template <class Visit>
void Table::for_each_row(Visit visit) const {
  std::string_view rest = cells_;
  auto length = cell_lengths_.begin();
  std::vector<std::string_view> row;
  for (const std::uint32_t cells : row_lengths_) {
    row.resize(cells);
    for (std::string_view& cell : row) {
      cell = rest.substr(0, *length++);
      rest.remove_prefix(cell.size());
    }
    visit(row);
  }
}

std::string Table::text() const {
  std::string out;
  out.reserve(row_lengths_.size() *
              std::accumulate(widths_.begin(), widths_.end(), 2 * widths_.size() + 1));
  for_each_row([&](const std::vector<std::string_view>& row) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::size_t spare = padding(row[i], widths_[i]);
      const std::size_t after = is_left(i) ? spare : 0;
      out.append(2 + spare - after, ' ').append(row[i]).append(after, ' ');
    }
    out.erase(out.find_last_not_of(' ') + 1);
    out += '\n';
  });
  return out;
}

std::string Table::markdown() const {
  std::string out;
  for_each_row([&](const std::vector<std::string_view>& row) {
    const bool is_heading = out.empty();
    for (const std::string_view cell : row) out += "| " + markdown_text(cell) + ' ';
    out += "|\n";
    if (!is_heading) return;
    for (std::size_t i = 0; i < row.size(); ++i) out += is_left(i) ? "|---" : "|--:";
    out += "|\n";
  });
  return out;
}

namespace {

bool is_letter_or_digit(char letter) { return std::isalnum(letter, std::locale::classic()); }

bool may_become_a_link(std::string_view word) {
  for (std::size_t i = 0; i + 1 < word.size(); ++i) {
    if (std::string_view{"@#!%"}.find(word[i]) != std::string_view::npos &&
        is_letter_or_digit(word[i + 1]))
      return true;
    // An emoji, but not a time of day.
    if (word[i] == ':' && !std::isdigit(word[i + 1], std::locale::classic()) &&
        word[i + 1] != ':' && word.find(':', i + 1) != std::string_view::npos)
      return true;
  }
  return word.find("://") != std::string_view::npos || word.starts_with("www.") ||
         word.starts_with("GH-") || word.starts_with("gh-");
}

}  // namespace

// GitHub and GitLab make links and emoji of such words even after a backslash, but not in code.
std::string markdown_text(std::string_view text) {
  const auto is_in_word = [](char letter) {
    return is_letter_or_digit(letter) ||
           std::string_view{"_@#!%:/.-+"}.find(letter) != std::string_view::npos;
  };
  std::string out;
  while (!text.empty()) {
    const auto length =
        static_cast<std::size_t>(std::ranges::find_if_not(text, is_in_word) - text.begin());
    const std::string_view word = text.substr(0, std::max<std::size_t>(length, 1));
    text.remove_prefix(word.size());
    if (may_become_a_link(word)) {
      print(out, "`{}`", word);
      continue;
    }
    for (const char letter : word) {
      if (std::string_view{"\\`*_[]<>|~&$"}.find(letter) != std::string_view::npos) out += '\\';
      out += letter;
    }
  }
  return out;
}

}  // namespace flopwatch::impl
