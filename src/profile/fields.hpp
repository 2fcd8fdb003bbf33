// Each structure of a profile lists its fields once, with their keys in the saved profile:
//
//   static void fields(auto& self, auto&& field) {
//     field("name", self.name);
//     field("peer", self.peer, Form{.is_nullable = true});
//   }
//
// The bytes between ranks, the JSON writer and the JSON reader all follow from that list. A field
// is a number, a bool, an enum, a string, a Cell, such a structure, or a vector of any of these.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <type_traits>

namespace flopwatch::impl {

// How a field is saved. The bytes between ranks take no notice of it.
struct Form {
  // The key is left out while the field has its type's default value. A key that is added to a
  // released version of the format must be optional.
  bool is_optional = false;
  bool is_nullable = false;  // -1 is null
  bool is_saved = true;      // if not, it is saved in some other way
  // The reader's limits for a whole number. With a `least` of 1, a string or list is never empty.
  std::int64_t least = 0;
  std::int64_t most = INT64_MAX;
  std::span<const std::string_view> words{};  // for the values of an enum or a bool
};

// With this for a key, a structure's or cell's keys stand among those of the one that holds it.
inline constexpr std::string_view flattened;

// Calls visit(key, field, form) for each field, in order.
template <class Structure, class Visit>
void for_each_field(Structure& structure, Visit visit) {
  std::remove_const_t<Structure>::fields(
      structure,
      [&](std::string_view key, auto& field, const Form& form = {}) { visit(key, field, form); });
}

struct IgnoreField {
  void operator()(std::string_view /*key*/, auto& /*field*/, const Form& /*form*/ = {}) const {}
};

template <class T>
concept HasFields = requires(T& value) {
  std::remove_const_t<T>::fields(value, IgnoreField{});
};

template <class T>
concept IsString = std::is_convertible_v<T, std::string_view>;

template <class T>
concept IsMap = requires {
  typename T::mapped_type;
};

template <class T>
concept IsList = !IsString<T> && requires(std::remove_const_t<T> list) {
  list.emplace_back();
};

}  // namespace flopwatch::impl
