#include "reports/json_writer.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <utility>

#include "profile/json_text.hpp"
#include "profile/metrics.hpp"

namespace flopwatch::impl {

JsonWriter& JsonWriter::key(std::string_view name) {
  start_item();
  append(name);
  out_.append(": ", is_compact_ ? 1 : 2);
  follows_key_ = true;
  return *this;
}

// The first member stays on the first line, by which the document is recognised.
void JsonWriter::start_item() {
  if (std::exchange(follows_key_, false)) return;
  constexpr std::size_t piece = 1 << 20;
  if (sink_ != nullptr && out_.size() >= piece) {
    (*sink_)(out_);
    out_.clear();
  }
  const bool first = std::exchange(is_first_, false);
  if (!first) out_ += ',';
  if (has_lines_ && !(first && depth_ == 1)) {
    out_.append(1, '\n').append(depth_, ' ');
  } else if (!first && !is_compact_) {
    out_ += ' ';
  }
}

void JsonWriter::append_whole(std::int64_t number) {
  std::array<char, 24> text{};
  const char* const end = std::to_chars(text.data(), text.data() + text.size(), number).ptr;
  out_.append(text.data(), static_cast<std::size_t>(end - text.data()));
}

void JsonWriter::append(double number) {
  if (std::isnan(number)) return void(out_ += "null");
  if (std::isinf(number)) return append(number > 0 ? "Infinity" : "-Infinity");
  if (number == 0) return void(out_ += std::signbit(number) ? "-0.0" : "0");

  // Parsers take a long run of digits for an integer, and refuse it.
  const bool is_exact = std::abs(number) < 0x1p53;
  if (is_exact && number == std::trunc(number))
    return append_whole(static_cast<std::int64_t>(number));
  if (is_compact_ && std::abs(number) < 1e-3 && number == rounded_to_nanoseconds(number)) {
    append_whole(std::llround(number * 1e9));
    out_ += "e-9";
    return;
  }
  const auto format = is_exact ? std::chars_format::general : std::chars_format::scientific;
  std::array<char, 32> text{};
  out_.append(text.data(),
              std::to_chars(text.data(), text.data() + text.size(), number, format).ptr);
}

void JsonWriter::append_member(std::string_view name, double number) {
  std::array<char, 64> text;
  char* end = text.data();
  if (!std::exchange(is_first_, false)) end = std::copy_n(", ", is_compact_ ? 1 : 2, end);
  *end++ = '"';
  end = std::copy(name.begin(), name.end(), end);
  end = std::copy_n("\": ", is_compact_ ? 2 : 3, end);
  out_.append(text.data(), static_cast<std::size_t>(end - text.data()));
  append(number);
}

void JsonWriter::append(std::string_view text) { append_json_string(out_, text); }

}  // namespace flopwatch::impl
