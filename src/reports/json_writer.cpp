#include "reports/json_writer.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <utility>

#include "profile/json_text.hpp"

namespace flopwatch::impl {

JsonWriter& JsonWriter::key(std::string_view name) {
  start_item();
  append(name);
  out_ += ": ";
  follows_key_ = true;
  return *this;
}

// The first member stays on the first line, by which the document is recognised.
void JsonWriter::start_item() {
  if (std::exchange(follows_key_, false)) return;
  const bool first = std::exchange(is_first_, false);
  if (!first) out_ += ',';
  if (has_lines_ && !(first && depth_ == 1)) {
    out_.append(1, '\n').append(depth_, ' ');
  } else if (!first) {
    out_ += ' ';
  }
}

void JsonWriter::append(double number) {
  if (std::isnan(number)) return void(out_ += "null");
  if (std::isinf(number)) return append(number > 0 ? "Infinity" : "-Infinity");
  if (number == 0) return void(out_ += std::signbit(number) ? "-0.0" : "0");

  // Parsers take a long run of digits for an integer, and refuse it.
  const bool is_exact = std::abs(number) < 0x1p53;
  const auto format = !is_exact                      ? std::chars_format::scientific
                      : number == std::trunc(number) ? std::chars_format::fixed
                                                     : std::chars_format::general;
  std::array<char, 32> text{};
  out_.append(text.data(),
              std::to_chars(text.data(), text.data() + text.size(), number, format).ptr);
}

void JsonWriter::append(std::string_view text) { append_json_string(out_, text); }

}  // namespace flopwatch::impl
