#include "reports/text_digits.hpp"

#include <array>
#include <cmath>
#include <cstdint>
#include <optional>

namespace flopwatch::impl {
namespace {

// All those that a double holds exactly.
constexpr std::array powers_of_ten{1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                   1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                   1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

// The range of values and precisions for which those are enough.
constexpr double least_quick_value = 1e-14;
constexpr double greatest_quick_value = 1e15;
constexpr int greatest_quick_precision = 6;

// It rounds only once.
double times_power_of_ten(double value, int exponent) {
  const double power = powers_of_ten[static_cast<std::size_t>(std::abs(exponent))];
  return exponent < 0 ? value / power : value * power;
}

// Nothing if the error of scaling could have changed the answer.
std::optional<std::uint32_t> nearest_whole(double scaled) {
  if (scaled >= 1e9) return std::nullopt;
  const auto below = static_cast<std::uint32_t>(scaled);
  const double past_half = scaled - below - 0.5;
  if (std::abs(past_half) < 1e-6) return std::nullopt;
  return past_half > 0 ? below + 1 : below;
}

// The last `precision` digits come after the point.
char* write_with_point(char* first, std::uint32_t digits, int precision) {
  int before_point = 1;
  while (digits >= times_power_of_ten(1, before_point + precision)) ++before_point;
  char* const end = first + before_point + (precision > 0 ? precision + 1 : 0);
  for (char* at = end; at != first; digits /= 10) {
    if (at == first + before_point + 1) *--at = '.';
    *--at = static_cast<char>('0' + digits % 10);
  }
  return end;
}

// These give null where they cannot be sure.
char* write_fixed(char* first, double value, int precision) {
  const auto digits = nearest_whole(times_power_of_ten(value, precision));
  return digits ? write_with_point(first, *digits, precision) : nullptr;
}

char* write_scientific(char* first, double value, int precision) {
  // The guess from the binary exponent is right, or one too low.
  auto exponent = static_cast<int>(std::floor(std::ilogb(value) * 0.30103));
  if (times_power_of_ten(value, -exponent) >= 10) ++exponent;
  const auto digits = nearest_whole(times_power_of_ten(value, precision - exponent));
  if (!digits || *digits >= times_power_of_ten(10, precision)) return nullptr;
  char* end = write_with_point(first, *digits, precision);
  *end++ = 'e';
  *end++ = exponent < 0 ? '-' : '+';
  *end++ = static_cast<char>('0' + std::abs(exponent) / 10);
  *end++ = static_cast<char>('0' + std::abs(exponent) % 10);
  return end;
}

}  // namespace

char* write_digits(char* first, char* last, double value, std::chars_format format, int precision) {
  const bool is_fixed = format == std::chars_format::fixed;
  const bool is_in_range = value >= least_quick_value
                               ? value <= greatest_quick_value
                               : is_fixed && !std::signbit(value) && value == 0;
  char* end = nullptr;
  if (is_in_range && precision <= greatest_quick_precision)
    end =
        is_fixed ? write_fixed(first, value, precision) : write_scientific(first, value, precision);
  return end != nullptr ? end : std::to_chars(first, last, value, format, precision).ptr;
}

}  // namespace flopwatch::impl
