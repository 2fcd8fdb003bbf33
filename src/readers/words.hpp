// Taking lines apart.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "profile/numbers.hpp"
#include "profile/printable.hpp"

namespace flopwatch::impl {

inline constexpr std::string_view blanks = " \t\r\n\f\v";
inline constexpr std::string_view digits = "0123456789";

inline bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
inline bool is_digits(std::string_view text) {
  return !text.empty() && std::all_of(text.begin(), text.end(), is_digit);
}
inline bool has(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

inline std::string_view trimmed_left(std::string_view text, std::string_view unwanted = blanks) {
  return text.substr(std::min(text.find_first_not_of(unwanted), text.size()));
}

inline std::string_view trimmed(std::string_view text, std::string_view unwanted = blanks) {
  text = trimmed_left(text, unwanted);
  return text.substr(0, text.find_last_not_of(unwanted) + 1);
}

// Removes `start` from `text`, if that is how it starts.
inline bool take(std::string_view& text, std::string_view start) {
  const bool found = text.starts_with(start);
  if (found) text.remove_prefix(start.size());
  return found;
}

inline std::vector<std::string_view> words_of(std::string_view text) {
  std::vector<std::string_view> words;
  for (text = trimmed_left(text); !text.empty();
       text = trimmed_left(text.substr(words.back().size())))
    words.push_back(text.substr(0, text.find_first_of(blanks)));
  return words;
}

// A whole number that is not negative.
inline std::optional<std::int32_t> count_from(std::string_view text) {
  const auto count = number_from<std::int32_t>(text);
  return count >= 0 ? count : std::nullopt;
}

// For a message.
inline std::string quote_briefly(std::string_view text) {
  constexpr std::size_t most = 60;
  return quote(text.substr(0, most)) + (text.size() > most ? "..." : "");
}

}  // namespace flopwatch::impl
