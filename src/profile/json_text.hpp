// Names may hold any bytes, and JSON only Unicode. So a byte that is not UTF-8 is stored as the
// private-use character U+10FE00 plus the byte, as is each byte of such a character itself.
#pragma once

#include <string>
#include <string_view>

namespace flopwatch::impl {

inline constexpr std::string_view json_format_name = "flopwatch-profile";
inline constexpr int json_format_version = 1;

// With quotes and escapes.
void append_json_string(std::string& out, std::string_view bytes);

// `text` is a string's value, as a JSON parser gives it.
std::string bytes_of_json_string(std::string_view text);

}  // namespace flopwatch::impl
