// A log prints rounded figures, some of them in several ways. Together they pin the true one down.
#pragma once

#include <algorithm>
#include <limits>
#include <optional>
#include <string_view>

#include "profile/unknown.hpp"

namespace flopwatch::impl {

// Where a true value lies.
struct Bounds {
  double low = 0;
  double high = std::numeric_limits<double>::infinity();

  Bounds operator*(const Bounds& other) const { return {low * other.low, high * other.high}; }
  Bounds operator*(double factor) const { return *this * Bounds{factor, factor}; }

  // Ignores bounds that are unknown, or that contradict these.
  Bounds& narrow(const Bounds& other) {
    if (other.low <= high && other.high >= low)
      *this = {std::max(low, other.low), std::min(high, other.high)};
    return *this;
  }

  // Well inside, so that it rounds as the log did.
  double nearest(double value) const {
    const double margin = (high - low) / 50;
    return value >= low && value <= high && value != high
               ? value
               : std::clamp(value, low + margin, high - margin);
  }

  // Unknown if the bounds say too little.
  double middle() const { return high <= 3.001 * low ? (low + high) / 2 : unknown; }
};

struct Printed {
  double value = unknown;
  double half_step = 0;

  // Also takes "n/a", "nan" and "inf", as unknown.
  static std::optional<Printed> from(std::string_view word);

  // Figures are not negative, and in e-notation only zero prints as zero.
  Bounds bounds() const {
    return is_known(value)
               ? Bounds{std::max(value - half_step, 0.0), std::max(value + half_step, 0.0)}
               : Bounds{unknown, unknown};
  }
  Bounds percent_of(double whole) const { return whole > 0 ? bounds() * (whole / 100) : Bounds{}; }
};

}  // namespace flopwatch::impl
