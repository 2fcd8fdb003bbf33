#include "profile/bytes.hpp"

#include <flopwatch/types.h>

#include <stdexcept>
#include <tuple>
#include <type_traits>
#include <utility>

namespace flopwatch::impl {
namespace {

template <class T, class... Plain>
constexpr bool is = (std::is_same_v<std::remove_const_t<T>, Plain> || ...);

// The members of each structure, for both writing and reading. The bindings stop compiling when a
// structure gains a member, so none can be forgotten here.
template <class T>
auto members(T& value) {
  if constexpr (is<T, Values>) {
    auto& [a] = value;
    return std::tie(a);
  } else if constexpr (is<T, EventInfo, Gauge>) {
    auto& [a, b] = value;
    return std::tie(a, b);
  } else if constexpr (is<T, Metric, Bin, Cell, Metadata, Option, ObjectCount>) {
    auto& [a, b, c] = value;
    return std::tie(a, b, c);
  } else if constexpr (is<T, TreeNode, Misuse>) {
    auto& [a, b, c, d] = value;
    return std::tie(a, b, c, d);
  } else if constexpr (is<T, OpenEvent, StageProfile, Samples>) {
    auto& [a, b, c, d, e] = value;
    return std::tie(a, b, c, d, e);
  } else if constexpr (is<T, Profile>) {
    auto& [a, b, c, d, e, f, g, h, i, j, k, states_are_never_sent] = value;
    return std::tie(a, b, c, d, e, f, g, h, i, j, k);
  } else {
    static_assert(is<T, Run>);
    auto& [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v] = value;
    return std::tie(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v);
  }
}

template <class T>
concept Sequence = requires(T sequence) {
  sequence.resize(0);
};

// A sequence whose items have no padding, and so can be copied at once.
template <class T>
concept Packed = is<T, std::string, std::vector<double>, std::vector<Spread>>;
static_assert(sizeof(Spread) == 3 * sizeof(double) + 2 * sizeof(Rank));

template <class T>
concept Map = requires {
  typename T::mapped_type;
};

class Writer {
 public:
  template <class T>
  void put(const T& value) {
    if constexpr (std::is_scalar_v<T>) {
      bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
    } else if constexpr (is<T, std::optional<int>>) {
      put(value.has_value());
      put(value.value_or(0));
    } else if constexpr (Packed<T>) {
      put(std::uint64_t{value.size()});
      bytes.append(reinterpret_cast<const char*>(value.data()), value.size() * sizeof value[0]);
    } else if constexpr (Sequence<T>) {
      put(std::uint64_t{value.size()});
      for (const auto& item : value) put(item);
    } else if constexpr (Map<T>) {
      put(std::uint64_t{value.size()});
      for (const auto& [key, item] : value) {
        put(key);
        put(item);
      }
    } else {
      std::apply([this](const auto&... member) { (this->put(member), ...); }, members(value));
    }
  }

  std::string bytes;
};

class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_{bytes} {}

  template <class T>
  void get(T& value) {
    if constexpr (std::is_scalar_v<T>) {
      take(&value, sizeof value);
    } else if constexpr (is<T, std::optional<int>>) {
      char is_there = 0;
      get(is_there);
      get(value.emplace());
      if (is_there == 0) value.reset();
    } else if constexpr (Packed<T>) {
      value.resize(length());
      take(value.data(), value.size() * sizeof value[0]);
    } else if constexpr (Sequence<T>) {
      value.resize(length());
      for (auto& item : value) get(item);
    } else if constexpr (Map<T>) {
      for (std::size_t left = length(); left > 0; --left) {
        typename T::key_type key{};
        get(key);
        get(value.try_emplace(value.end(), key)->second);
      }
    } else {
      std::apply([this](auto&... member) { (this->get(member), ...); }, members(value));
    }
  }

 private:
  void require(std::size_t size) const {
    if (size > rest_.size()) throw std::runtime_error{"a rank's message was cut short"};
  }

  void take(void* into, std::size_t size) {
    require(size);
    rest_.remove_prefix(rest_.copy(static_cast<char*>(into), size));
  }

  std::size_t length() {
    std::uint64_t length = 0;
    get(length);
    require(length);  // every item takes at least a byte
    return length;
  }

  std::string_view rest_;
};

template <class T>
std::string write(const T& value) {
  Writer writer;
  writer.put(std::string{FLOPWATCH_VERSION});
  writer.put(value);
  return std::move(writer.bytes);
}

template <class T>
T read(std::string_view bytes) {
  Reader reader{bytes};
  std::string version;
  reader.get(version);
  if (version != FLOPWATCH_VERSION) {
    throw std::runtime_error{"a rank runs another version of flopwatch"};
  }
  T value;
  reader.get(value);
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
