#include "profile/printable.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace flopwatch::impl {
namespace {

bool is_control(char32_t code) {
  return code < 0x20 || (code >= 0x7f && code < 0xa0) ||
         (code >= 0x2028 && code <= 0x202e) ||  // line separators and changes of direction
         (code >= 0x2066 && code <= 0x2069) || code == 0xfffe ||
         code == 0xffff;  // the last two are not XML
}

std::string escaped(unsigned char byte) {
  if (byte == '\n') return "\\n";
  if (byte == '\r') return "\\r";
  if (byte == '\t') return "\\t";
  constexpr std::string_view digits = "0123456789abcdef";
  return {'\\', 'x', digits[byte / 16], digits[byte % 16]};
}

}  // namespace

Character first_character(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length == 0) return {lead, 1, true, !is_control(lead)};
  const Character invalid{lead, 1, false, false};
  if (length == 1 || length > 4 || length > text.size()) return invalid;

  char32_t code = lead & (0x7fU >> length);
  for (const char byte : text.substr(1, length - 1)) {
    if ((byte & 0xc0) != 0x80) return invalid;
    code = code << 6 | static_cast<char32_t>(byte & 0x3f);
  }
  constexpr std::array<char32_t, 5> smallest{0, 0, 0x80, 0x800, 0x10000};
  const bool surrogate = code >= 0xd800 && code <= 0xdfff;
  if (code < smallest[length] || code > 0x10ffff || surrogate) return invalid;
  return {code, length, true, !is_control(code)};
}

std::string printable(std::string_view text) {
  if (std::all_of(text.begin(), text.end(), [](char byte) { return byte >= ' ' && byte <= '~'; }))
    return std::string{text};
  std::string result;
  result.reserve(text.size());
  while (!text.empty()) {
    const Character next = first_character(text);
    if (next.printable) {
      result += text.substr(0, next.length);
    } else {
      for (const char byte : text.substr(0, next.length))
        result += escaped(static_cast<unsigned char>(byte));
    }
    text.remove_prefix(next.length);
  }
  return result;
}

std::string quote(std::string_view text) { return '\'' + printable(text) + '\''; }

}  // namespace flopwatch::impl
