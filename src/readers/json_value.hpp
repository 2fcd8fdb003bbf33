#pragma once

#include <simdjson.h>

#include <cmath>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

#include "profile/json_text.hpp"
#include "readers/reading.hpp"
#include "readers/words.hpp"

namespace flopwatch::impl {

// A value in a saved profile. Asking it for what it is not throws a ReadError that gives its path.
// It must not outlast the value that it came from.
class JsonValue {
 public:
  explicit JsonValue(simdjson::dom::element root) : element_{root} {}

  [[noreturn]] void refuse(const std::string& why) const {
    throw ReadError{"the profile is damaged: " + (parent_ != nullptr ? path() : "it") + ' ' + why};
  }

  std::optional<JsonValue> find(std::string_view key) const {
    simdjson::dom::element member;
    return as<simdjson::dom::object>("an object").at_key(key).get(member) == simdjson::SUCCESS
               ? std::optional{JsonValue{member, this, key}}
               : std::nullopt;
  }

  JsonValue operator[](std::string_view key) const {
    const auto member = find(key);
    if (!member) refuse("has no " + quote(key));
    return *member;
  }

  template <class Visit>
  void for_each_item(Visit visit) const {
    std::size_t index = 0;
    for (const auto item : as<simdjson::dom::array>("a list"))
      visit(JsonValue{item, this, {}, index++});
  }

  template <class Visit>
  void for_each_member(Visit visit) const {
    for (const auto member : as<simdjson::dom::object>("an object"))
      visit(member.key, JsonValue{member.value, this, member.key});
  }

  bool is_null() const { return element_.is_null(); }
  bool is_list() const { return element_.is_array(); }
  bool flag() const { return as<bool>("true or false"); }
  std::string text() const { return bytes_of_json_string(as<std::string_view>("a string")); }

  double number() const {
    if (double number = 0; element_.get(number) == simdjson::SUCCESS) return number;
    if (is_null()) return unknown;
    const auto word = as<std::string_view>("a number");
    if (word != "Infinity" && word != "-Infinity") refuse("is not a number");
    return std::numeric_limits<double>::infinity() * (word == "Infinity" ? 1 : -1);
  }

  // Tools may write a whole number with a point.
  template <class Whole = std::int32_t>
  Whole whole(Whole least = 0, Whole most = std::numeric_limits<Whole>::max()) const {
    std::int64_t value = 0;
    if (element_.get(value) != simdjson::SUCCESS) {
      if (!(std::abs(number()) < 0x1p53) || number() != std::trunc(number()))
        refuse("is not a whole number");
      value = static_cast<std::int64_t>(number());
    }
    if (value < least || value > most) refuse("is out of range");
    return static_cast<Whole>(value);
  }

 private:
  JsonValue(simdjson::dom::element element, const JsonValue* parent, std::string_view key,
            std::size_t index = 0)
      : element_{element}, parent_{parent}, key_{key}, index_{index} {}

  template <class Type>
  Type as(const char* kind) const {
    Type value{};
    if (element_.get(value) != simdjson::SUCCESS) refuse(std::string{"is not "} + kind);
    return value;
  }

  std::string path() const {
    if (parent_ == nullptr) return {};
    return parent_->path() + (key_.data() != nullptr ? '.' + printable(key_.substr(0, 60))
                                                     : '[' + std::to_string(index_) + ']');
  }

  simdjson::dom::element element_;
  const JsonValue* parent_ = nullptr;
  std::string_view key_;
  std::size_t index_ = 0;
};

}  // namespace flopwatch::impl
