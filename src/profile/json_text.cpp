#include "profile/json_text.hpp"

#include <algorithm>

#include "profile/formatted.hpp"
#include "profile/printable.hpp"

namespace flopwatch::impl {
namespace {

constexpr char32_t stand_in_base = 0x10fe00;

bool stands_for_a_byte(const Character& character) {
  return character.code >= stand_in_base + 0x80 && character.code <= stand_in_base + 0xff;
}

void append_escaped(std::string& out, char32_t code) {
  if (code < 0x10000) return print(out, "\\u{:04x}", std::uint32_t{code});
  append_escaped(out, 0xd800 + ((code - 0x10000) >> 10));
  append_escaped(out, 0xdc00 + (code & 0x3ff));
}

bool is_plain(char byte) { return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\'; }

}  // namespace

void append_json_string(std::string& out, std::string_view bytes) {
  const std::string_view plain{
      bytes.begin(),
      std::find_if_not(bytes.begin(), bytes.end(), [](char byte) { return is_plain(byte); })};
  bytes.remove_prefix(plain.size());
  (out += '"') += plain;
  while (!bytes.empty()) {
    const Character next = first_character(bytes);
    const std::string_view own = bytes.substr(0, next.length);
    bytes.remove_prefix(next.length);
    if (!next.valid || stands_for_a_byte(next)) {
      for (const char byte : own)
        append_escaped(out, stand_in_base + static_cast<unsigned char>(byte));
    } else if (!next.printable) {
      append_escaped(out, next.code);
    } else {
      if (own == "\"" || own == "\\") out += '\\';
      out += own;
    }
  }
  out += '"';
}

std::string bytes_of_json_string(std::string_view text) {
  std::string bytes;
  while (!text.empty()) {
    const Character next = first_character(text);
    if (stands_for_a_byte(next)) {
      bytes += static_cast<char>(next.code - stand_in_base);
    } else {
      bytes += text.substr(0, next.length);
    }
    text.remove_prefix(next.length);
  }
  return bytes;
}

}  // namespace flopwatch::impl
