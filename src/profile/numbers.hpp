// Numbers from text and to text, whatever the locale.
#pragma once

#include <array>
#include <charconv>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>

namespace flopwatch::impl {

// The whole text must be a finite number.
template <class Number = double>
std::optional<Number> number_from(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc{} && end == text.data() + text.size() && std::isfinite(number)
             ? std::optional{number}
             : std::nullopt;
}

// As PETSc writes them: C's %g, with a point added if it has neither that nor an exponent.
// With a precision of 0, it has as many digits as it takes to be read back exactly.
inline std::string general(double value, int precision = 6) {
  std::array<char, 32> buffer{};
  char* const first = buffer.data();
  char* const last = first + buffer.size();
  constexpr auto format = std::chars_format::general;
  std::string text{first, precision > 0 ? std::to_chars(first, last, value, format, precision).ptr
                                        : std::to_chars(first, last, value).ptr};
  if (text.find_first_of(".en") == std::string::npos) text += '.';
  return text;
}

// The same, but with more than six digits where it takes more.
inline std::string exact(double value) {
  const std::string brief = general(value);
  double read_back = 0;
  std::from_chars(brief.data(), brief.data() + brief.size(), read_back);
  return read_back == value ? brief : general(value, 0);
}

}  // namespace flopwatch::impl
