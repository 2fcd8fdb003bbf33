// Up to PETSc 3.18 a wide figure runs into the one before it, so they are read by their shapes.
#include "readers/event_row.hpp"

#include <span>

#include "readers/words.hpp"

namespace flopwatch::impl {
namespace {

class Cursor {
 public:
  explicit Cursor(std::string_view text) : rest_{text} {}

  // "1.2345e+01"
  bool scientific(Printed& figure) {
    return read(figure, [](std::string_view text) {
      const std::size_t e = text.find_first_not_of("-.0123456789");
      const bool has_shape = e != std::string_view::npos && text[e] == 'e' &&
                             text.find('.') < std::min<std::size_t>(e, 3);
      return has_shape && e + 4 <= text.size() ? e + 4 : 0;
    });
  }

  // "12.3"
  bool ratio(Printed& figure) {
    return read(figure, [](std::string_view text) {
      const std::size_t point = text.find_first_not_of("-0123456789");
      return point != std::string_view::npos && text[point] == '.' && point + 2 <= text.size()
                 ? point + 2
                 : 0;
    });
  }

  std::string_view rest() const { return rest_; }

 private:
  template <class Length>
  bool read(Printed& figure, Length length_in) {
    rest_ = trimmed_left(rest_);
    const std::size_t sign = rest_.starts_with('-') ? 1 : 0;
    const bool is_word = rest_.size() > sign && !is_digit(rest_[sign]);
    const std::string_view word = rest_.substr(0, is_word ? sign + 3 : length_in(rest_));
    rest_.remove_prefix(word.size());
    const auto found = Printed::from(word);
    if (found) figure = *found;
    return found.has_value();
  }

  std::string_view rest_;
};

// In "12312.5", the count could be 123 or 12. The ratio must be that over a whole number, and
// failing that, the count's column decides.
std::optional<std::size_t> length_of_fused_count(std::string_view word, std::size_t column,
                                                 std::size_t name_length) {
  std::vector<std::size_t> lengths;
  for (std::size_t length = 1; length + 4 <= word.size(); ++length) {
    const auto count = number_from(word.substr(0, length));
    const auto ratio = number_from(word.substr(length));
    if (!count || !ratio || word[length] == '0' || *ratio > *count || word[word.size() - 2] != '.')
      continue;
    const double least = *count / *ratio;
    const auto fits = [&](double whole) { return std::abs(*count / whole - *ratio) < 0.0501; };
    if (fits(std::floor(least)) || fits(std::ceil(least))) lengths.push_back(length);
  }
  const std::size_t count_ends = std::max<std::size_t>(name_length, 16) + 8;
  if (lengths.size() > 1)
    std::erase_if(lengths, [&](std::size_t length) { return column + length != count_ends; });
  return lengths.size() == 1 ? std::optional{lengths.front()} : std::nullopt;
}

// Each is three wide. One of 1,000 or more makes them ambiguous, and they are then left unknown.
bool read_percentages(std::span<const std::string_view> words, EventRow& row) {
  const bool spans_stages =
      words.size() > 2 && words[words.size() - 2] == "Multiple" && words.back() == "stages";
  if (spans_stages) words = words.first(words.size() - 2);
  const std::size_t wanted = spans_stages ? 5 : 10;
  if (words.size() > wanted) return false;

  std::vector<Printed> figures;
  for (std::string_view word : words) {
    do {
      const std::size_t length = words.size() == wanted ? word.size() : (word.size() - 1) % 3 + 1;
      const std::string_view piece = word.substr(0, length);
      word.remove_prefix(length);
      if (piece == "-") continue;  // of a "-nan"
      const auto figure = Printed::from(piece);
      if (!figure || has(piece, ".")) return false;
      figures.push_back(*figure);
    } while (!word.empty());
  }
  // A stray figure would look the same, but would be taken for the rate, which must fit the flops.
  if (figures.size() != wanted)
    return figures.size() > wanted &&
           !(1e6 * (row.mflops.value + 1) * row.time.value < 0.99 * row.flops.value);
  std::copy_n(figures.begin(), 5, row.of_run.begin());
  std::copy(figures.begin() + 5, figures.end(), row.of_stage.begin());
  return true;
}

bool read_tail(std::span<const std::string_view> words, ColumnGroups groups, EventRow& row) {
  const std::size_t memory = groups.memory ? 4 : 0;
  const std::size_t gpu = groups.gpu ? 6 : 0;
  const std::size_t last = 1 + memory + gpu + (groups.energy ? 2 : 0);
  if (words.size() <= last) return false;

  std::vector<Printed> figures;
  for (const std::string_view word : words.last(last)) {
    const auto figure = Printed::from(word);
    if (!figure) return false;
    figures.push_back(*figure);
  }
  row.mflops = figures.front();
  const auto group = [&](std::size_t first, std::size_t count) {
    const auto part = std::span{figures}.subspan(first, count);
    return std::vector<Printed>{part.begin(), part.end()};
  };
  row.memory = group(1, memory);
  row.gpu = group(1 + memory, gpu);
  return read_percentages(words.first(words.size() - last), row);
}

std::optional<EventRow> read_from_count(std::string_view line, std::size_t column,
                                        std::optional<ColumnGroups> groups) {
  EventRow row;
  row.name = trimmed(line.substr(0, column));
  if (holds_figures(row.name)) return std::nullopt;
  std::string_view count = line.substr(column);
  count = count.substr(0, count.find_first_of(blanks));
  if (has(count, ".")) {
    constexpr std::size_t longest = 24;
    const auto length = count.size() < longest
                            ? length_of_fused_count(count, column, row.name.size())
                            : std::nullopt;
    if (!length) return std::nullopt;
    count = count.substr(0, *length);
  }
  // A count of 32 bits can overflow, and is then unknown.
  if (!is_digits(trimmed_left(count, "-")) && count != "n/a") return std::nullopt;
  if (const auto number = number_from<std::uint64_t>(count))
    row.count = {static_cast<double>(*number), 0};

  Cursor cursor{line.substr(column + count.size())};
  if (!(cursor.ratio(row.count_ratio) && cursor.scientific(row.time) &&
        cursor.ratio(row.time_ratio) && cursor.scientific(row.flops) &&
        cursor.ratio(row.flop_ratio) && cursor.scientific(row.messages) &&
        cursor.scientific(row.message_length) && cursor.scientific(row.reductions))) {
    return std::nullopt;
  }

  const auto words = words_of(cursor.rest());
  if (groups) return read_tail(words, *groups, row) ? std::optional{row} : std::nullopt;
  for (const ColumnGroups each : {ColumnGroups{},
                                  {true},
                                  {false, true},
                                  {true, true},
                                  {false, true, true},
                                  {true, true, true}}) {
    if (read_tail(words, each, row)) return row;
  }
  return std::nullopt;
}

}  // namespace

// A name may have spaces and numbers in it, so each word is tried as the count.
std::optional<EventRow> read_event_row(std::string_view line, std::optional<ColumnGroups> groups) {
  constexpr std::size_t most_figures = 40;
  const auto words = words_of(line);
  for (std::size_t i = words.size() - std::min(words.size(), most_figures); i < words.size(); ++i) {
    if (auto row =
            read_from_count(line, static_cast<std::size_t>(words[i].data() - line.data()), groups))
      return row;
  }
  return std::nullopt;
}

bool holds_figures(std::string_view name) {
  std::size_t figures = 0;
  for (std::size_t e = name.find('e', 1); e != std::string_view::npos && e + 2 < name.size();
       e = name.find('e', e + 1)) {
    if (is_digit(name[e - 1]) && has("+-", name.substr(e + 1, 1)) && is_digit(name[e + 2]))
      ++figures;
  }
  return figures >= 4;
}

bool resembles_a_row(std::string_view line) {
  const auto words = words_of(line);
  const auto is_figure = [](std::string_view word) {
    return is_digit(word.front()) || word == "n/a";
  };
  const bool starts_as_one =
      std::adjacent_find(words.begin(), words.end(), [](std::string_view a, std::string_view b) {
        return is_digits(a) && b.starts_with("1.0") && b.size() == 3;
      }) != words.end();
  return starts_as_one || std::count_if(words.begin(), words.end(), is_figure) >= 6;
}

}  // namespace flopwatch::impl
