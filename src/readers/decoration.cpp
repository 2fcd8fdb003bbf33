#include "readers/decoration.hpp"

#include "readers/words.hpp"

namespace flopwatch::impl {
namespace {

// "2024-03-10T18:50:04.1234567Z", "[18:50:04]" and the like.
bool is_time_stamp(std::string_view word) {
  const std::string_view core = trimmed(word, "[]");
  return std::count(core.begin(), core.end(), ':') >= 2 && is_digit(core.front()) &&
         core.find_first_not_of("0123456789:.,+-TZ") == std::string_view::npos;
}

}  // namespace

std::string plain_text(std::string_view line) {
  std::string plain;
  for (;;) {
    const auto* const odd = std::find_if(line.begin(), line.end(), [](char byte) {
      return byte == '\x1b' || byte == '\xc2' || byte == '\xef';
    });
    plain.append(line.begin(), odd);
    line = {odd, line.end()};
    if (line.empty()) return plain;
    if (take(line, "\x1b[")) {
      line = trimmed_left(line, "0123456789;?");
      line.remove_prefix(line.empty() ? 0 : 1);
    } else if (take(line, "\xc2\xa0")) {
      plain += ' ';
    } else if (!take(line, "\xef\xbb\xbf")) {  // the mark of a file that was appended
      plain += line.front();
      line.remove_prefix(1);
    }
  }
}

std::string_view unquoted(std::string_view line) {
  line = trimmed_left(line, " \t\f>");
  const std::string_view first = line.substr(0, line.find(' '));
  return trimmed(line.substr(is_time_stamp(first) ? first.size() : 0));
}

std::size_t words_before_rule(std::string_view line) {
  const auto words = words_of(line);
  const auto rule = std::find_if(words.begin(), words.end(),
                                 [](std::string_view word) { return word.starts_with("-----"); });
  const auto title = std::find(words.begin(), words.end(), "Performance");
  return rule < title ? static_cast<std::size_t>(rule - words.begin()) : 0;
}

std::string_view without_words(std::string_view line, std::size_t count) {
  for (; count > 0; --count) {
    line = trimmed_left(line);
    line.remove_prefix(std::min(line.find_first_of(blanks), line.size()));
  }
  return line;
}

Labelled split_label(std::string_view line) {
  if (line.starts_with('{') || line.starts_with('"')) return {{}, line};
  constexpr std::size_t longest = 120;
  const std::string_view start = line.substr(0, longest);
  if (const std::size_t tag = start.find("<stdout>:"); tag != std::string_view::npos) {
    const std::size_t bracket = start.rfind('[', tag);
    return {start.substr(std::min(bracket, tag), tag + 1 - std::min(bracket, tag)),
            trimmed(line.substr(tag + 9))};
  }
  const bool bracketed = line.starts_with('[');
  const std::size_t end = line.find_first_not_of(digits, bracketed ? 1 : 0);
  const bool is_label = end != std::string_view::npos && end > (bracketed ? 1U : 0U) &&
                        line[end] == (bracketed ? ']' : ':');
  return is_label ? Labelled{line.substr(0, end + 1), trimmed(line.substr(end + 1))}
                  : Labelled{{}, line};
}

}  // namespace flopwatch::impl
