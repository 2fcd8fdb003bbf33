// Numbers as PETSc writes them: C's %g, with a point added if it has neither that nor an exponent.
#pragma once

#include <array>
#include <charconv>
#include <string>

namespace flopwatch::impl {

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
