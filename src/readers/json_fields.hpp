#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "profile/fields.hpp"
#include "profile/run.hpp"
#include "readers/json_value.hpp"

namespace flopwatch::impl {

struct NoOverrides {};

// Reads structures by their lists of fields. Where `Overrides` has a read(from, value) for a type,
// that is called in its place.
template <class Overrides = NoOverrides>
class FieldReader {
 public:
  explicit FieldReader(Overrides* overrides = nullptr) : overrides_{overrides} {}

  template <class Structure>
  void fields(const JsonValue& from, Structure& structure) const {
    for_each_field(structure, [&](std::string_view key, auto& field, const Form& form) {
      if (!form.is_saved || (form.is_optional && !from.find(key))) return;
      this->value(key == flattened ? from : from[key], field, form);
    });
  }

  template <class T>
  void value(const JsonValue& from, T& field, const Form& form = {}) const {
    if constexpr (requires { overrides_->read(from, field); }) {
      overrides_->read(from, field);
    } else if constexpr (HasFields<T>) {
      fields(from, field);
    } else if constexpr (IsList<T>) {
      from.for_each_item([&](const JsonValue& item) { value(item, field.emplace_back()); });
      if (std::ssize(field) < form.least) from.refuse("is empty");
    } else if constexpr (IsString<T>) {
      field = from.text();
      if (std::ssize(field) < form.least) from.refuse("is empty");
    } else if constexpr (std::is_same_v<T, ExitStatus>) {
      if (!from.is_null()) value(from, field.emplace(), form);
    } else if constexpr (std::is_enum_v<T>) {
      field = static_cast<T>(choice_in(from, form));
    } else if constexpr (std::is_same_v<T, bool>) {
      field = form.words.empty() ? from.flag() : choice_in(from, form) == 1;
    } else if constexpr (std::is_integral_v<T>) {
      const auto most = std::min<std::int64_t>(form.most, std::numeric_limits<T>::max());
      field =
          static_cast<T>(form.is_nullable && from.is_null() ? -1 : from.whole(form.least, most));
    } else if constexpr (std::is_floating_point_v<T>) {
      field = from.number();
    } else {
      static_assert(IsMap<T>, "which is never saved as a field");
    }
  }

 private:
  static std::ptrdiff_t choice_in(const JsonValue& from, const Form& form) {
    const auto found = std::find(form.words.begin(), form.words.end(), from.text());
    if (found == form.words.end()) from.refuse("is not one of the words that it may be");
    return found - form.words.begin();
  }

  Overrides* overrides_;
};

}  // namespace flopwatch::impl
