// Numbers as timelines store them. The low three bits of the first byte give the length, so that
// neither writing nor reading has a loop, or a branch that is hard to predict.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <string>
#include <string_view>

namespace flopwatch::impl::timeline {

inline constexpr std::size_t longest_number = 9;

inline std::uint64_t little_endian(std::uint64_t word) {
  return std::endian::native == std::endian::little ? word : __builtin_bswap64(word);
}

inline void put_word(char* at, std::uint64_t word) {
  word = little_endian(word);
  std::memcpy(at, &word, sizeof word);
}

// Bytes past the end count as zeros.
inline std::uint64_t first_word(std::string_view bytes) {
  std::uint64_t word = 0;
  if (bytes.size() >= sizeof word) [[likely]] {
    std::memcpy(&word, bytes.data(), sizeof word);
  } else {
    bytes.copy(reinterpret_cast<char*>(&word), bytes.size());
  }
  return little_endian(word);
}

// Needs room for the longest, and returns the end.
inline char* put_number(char* at, std::uint64_t number) {
  if (number >> 53 != 0) [[unlikely]] {
    *at = 7;
    put_word(at + 1, number);
    return at + longest_number;
  }
  const std::uint64_t more_bytes =
      static_cast<unsigned>(63 - std::countl_zero(number << 3 | 1)) / 8;
  put_word(at, number << 3 | more_bytes);
  return at + more_bytes + 1;
}

// A whole amount takes few bytes. Any other gives up its last bit to say so.
inline std::uint64_t number_for(double amount) {
  const auto bits = std::bit_cast<std::uint64_t>(amount);
  if (bits >= std::bit_cast<std::uint64_t>(0x1p52)) return bits | 1;
  const auto whole = static_cast<std::int64_t>(amount);
  return static_cast<double>(whole) == amount ? static_cast<std::uint64_t>(whole) << 1 : bits | 1;
}

struct Damage : std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline double amount_in(std::uint64_t number) {
  if (number % 2 == 0) return static_cast<double>(number >> 1);
  const auto amount = std::bit_cast<double>(number - 1);
  if (!std::isfinite(amount)) throw Damage{"an amount is not finite"};
  return amount;
}

// Takes values from the front of some bytes. Throws Damage past their end.
class Unpacker {
 public:
  explicit Unpacker(std::string_view bytes = {}) : rest_{bytes} {}

  bool empty() const { return rest_.empty(); }

  std::uint64_t number() {
    const std::uint64_t word = first_word(rest_);
    const std::uint64_t length = word % 8 + 1;
    if (length == 8) [[unlikely]] {
      return first_word(take(longest_number).substr(1));
    }
    take(length);
    return (word & ((std::uint64_t{1} << 8 * length) - 1)) >> 3;
  }
  std::string_view text() { return take(number()); }

 private:
  std::string_view take(std::uint64_t size) {
    if (size > rest_.size()) throw Damage{"a chunk ends inside a value"};
    const std::string_view taken{rest_.data(), size};
    rest_.remove_prefix(size);
    return taken;
  }

  std::string_view rest_;
};

}  // namespace flopwatch::impl::timeline
