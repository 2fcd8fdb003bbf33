#include "profile/bytes.hpp"

#include <flopwatch/types.h>

#include <cstring>
#include <stdexcept>
#include <type_traits>

namespace flopwatch::impl {
namespace {

// Such a value has no padding, and is copied as it is.
template <class T>
concept IsRaw = std::is_scalar_v<T> || std::is_same_v<T, Spread> ||
    std::is_same_v<T, std::array<double, Values::fixed_slots>>;
static_assert(sizeof(Spread) == 3 * sizeof(double) + 2 * sizeof(Rank));

using ItemCount = std::uint32_t;

// Calls append(data, size) for each piece of the value's bytes.
template <class T, class Append>
void encode(const T& value, const Append& append) {
  if constexpr (IsRaw<T>) {
    append(&value, sizeof value);
  } else if constexpr (std::is_same_v<T, ExitStatus>) {
    encode(value.value_or(-1), append);
  } else if constexpr (HasFields<T>) {
    for_each_field(value, [&](std::string_view /*key*/, const auto& field, const Form& /*form*/) {
      encode(field, append);
    });
  } else {
    encode(static_cast<ItemCount>(value.size()), append);
    if constexpr (IsString<T>) {
      append(value.data(), value.size());
    } else if constexpr (IsMap<T>) {
      for (const auto& [key, item] : value) {
        encode(key, append);
        encode(item, append);
      }
    } else {
      for (const auto& item : value) encode(item, append);
    }
  }
}

class Decoder {
 public:
  explicit Decoder(std::string_view bytes) : rest_{bytes} {}

  template <class T>
  void get(T& value) {
    if constexpr (IsRaw<T>) {
      std::memcpy(&value, take(sizeof value).data(), sizeof value);
    } else if constexpr (std::is_same_v<T, ExitStatus>) {
      get(value.emplace());
      if (*value < 0) value.reset();
    } else if constexpr (HasFields<T>) {
      for_each_field(value, [this](std::string_view /*key*/, auto& field, const Form& /*form*/) {
        this->get(field);
      });
    } else if constexpr (IsString<T>) {
      value = take(length());
    } else if constexpr (IsMap<T>) {
      for (std::size_t left = length(); left > 0; --left) {
        typename T::key_type key{};
        get(key);
        get(value.try_emplace(value.end(), key)->second);
      }
    } else {
      value.resize(length());
      for (auto& item : value) get(item);
    }
  }

 private:
  void require(std::size_t size) const {
    if (size > rest_.size()) throw std::runtime_error{"a rank's message was cut short"};
  }

  std::string_view take(std::size_t size) {
    require(size);
    const std::string_view taken{rest_.data(), size};
    rest_.remove_prefix(size);
    return taken;
  }

  std::size_t length() {
    ItemCount length = 0;
    get(length);
    require(length);  // every item takes at least a byte
    return length;
  }

  std::string_view rest_;
};

// It measures first, since a string that grows needs up to three times its size.
template <class T>
std::string write(const T& value) {
  const auto encode_all = [&](const auto& append) {
    encode(std::string_view{FLOPWATCH_VERSION}, append);
    encode(value, append);
  };
  std::size_t total = 0;
  encode_all([&](const void* /*data*/, std::size_t size) { total += size; });
  std::string bytes(total, '\0');
  char* next = bytes.data();
  encode_all([&](const void* data, std::size_t size) {
    std::memcpy(next, data, size);
    next += size;
  });
  return bytes;
}

template <class T>
T read(std::string_view bytes) {
  Decoder decoder{bytes};
  std::string version;
  decoder.get(version);
  if (version != FLOPWATCH_VERSION) {
    throw std::runtime_error{"a rank runs another version of flopwatch"};
  }
  T value;
  decoder.get(value);
  return value;
}

}  // namespace

std::string to_bytes(const Profile& profile) { return write(profile); }
std::string to_bytes(const std::vector<Option>& options) { return write(options); }

Profile profile_from_bytes(std::string_view bytes) { return read<Profile>(bytes); }
std::vector<Option> options_from_bytes(std::string_view bytes) {
  return read<std::vector<Option>>(bytes);
}

}  // namespace flopwatch::impl
