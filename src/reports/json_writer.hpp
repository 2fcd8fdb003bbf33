#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "profile/text_sink.hpp"

namespace flopwatch::impl {

// Writes one JSON object. Its members, and the items of those that are lists, each get a line.
class JsonWriter {
 public:
  template <class Members>
  static std::string document(Members members) {
    JsonWriter json;
    json.object([&] { members(json); });
    return std::move(json.out_) + '\n';
  }

  // The same, in pieces of about a mebibyte.
  template <class Members>
  static void stream(const TextSink& sink, Members members) {
    JsonWriter json;
    json.sink_ = &sink;
    json.object([&] { members(json); });
    sink(json.out_ += '\n');
  }

  // What `content` writes has no spaces, and whole nanoseconds below a millisecond read "1250e-9".
  template <class Content>
  void compact(Content content) {
    const bool outer = std::exchange(is_compact_, true);
    content();
    is_compact_ = outer;
  }

  // The next value belongs to it.
  JsonWriter& key(std::string_view name);

  template <class Members>
  void object(Members members) {
    nest('{', '}', members);
  }

  template <class Items, class Write>
  void list(const Items& items, Write write) {
    nest('[', ']', [&] {
      for (const auto& item : items) write(item);
    });
  }

  template <class Items, class Members>
  void objects(const Items& items, Members members) {
    list(items, [&](const auto& item) { object([&] { members(item); }); });
  }

  // An unknown number is null, and an infinite one the string "Infinity" or "-Infinity".
  template <class Value>
  void value(const Value& value) {
    start_item();
    if constexpr (std::is_same_v<Value, bool>) {
      out_ += value ? "true" : "false";
    } else if constexpr (std::is_integral_v<Value>) {
      append_whole(static_cast<std::int64_t>(value));
    } else {
      append(value);
    }
  }

  // As `key` and `value`, but quicker, for an object on one line. The name needs no escapes.
  template <std::size_t size>
  void member(const char (&name)[size], double number) {  // NOLINT(modernize-avoid-c-arrays)
    static_assert(size < 32);
    append_member({name, size - 1}, number);
  }

  // A value that is written as JSON already.
  void verbatim(std::string_view json) {
    start_item();
    out_ += json;
  }

 private:
  template <class Content>
  void nest(char opening, char closing, Content content) {
    start_item();
    out_ += opening;
    const bool outer_has_lines = has_lines_;
    has_lines_ = ++depth_ == 1 || (depth_ == 2 && opening == '[');
    is_first_ = true;
    content();
    --depth_;
    has_lines_ = outer_has_lines;
    is_first_ = false;
    out_ += closing;
  }

  void start_item();
  void append_whole(std::int64_t number);
  void append_member(std::string_view name, double number);
  void append(double number);
  void append(std::string_view text);

  std::string out_;
  const TextSink* sink_ = nullptr;
  std::size_t depth_ = 0;
  bool is_compact_ = false;
  bool has_lines_ = false;
  bool is_first_ = true;
  bool follows_key_ = false;
};

}  // namespace flopwatch::impl
